"""Starting and stopping the watcher: by hand, and at login through the system's service manager."""
