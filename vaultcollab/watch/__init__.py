"""When to look: file events, the watcher's loop, its service, and the files that it generates."""
