"""Starting other programs: the `environment` that they get, and a `child` that leaves nothing behind."""
