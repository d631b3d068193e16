"""The watcher: it hears file events, loops the pass, runs the couriers and the wakers, and generates files."""
