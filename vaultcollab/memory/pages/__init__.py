"""A generated page for each task: its `content`, the person's `editing` of it, and its `files`."""
