"""Setting a space up, keeping its watcher running from login, and finding what is wrong with it."""
