"""What the services are built from: their interfaces, messages, limits, escaping, HTTP and apprise."""
