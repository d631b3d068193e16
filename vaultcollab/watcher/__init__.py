"""The watcher: it hears file events, loops the pass, runs couriers and wakers, and generates files."""
