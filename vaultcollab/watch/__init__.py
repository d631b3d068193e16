"""When to look: file events, and the watcher's jobs."""
