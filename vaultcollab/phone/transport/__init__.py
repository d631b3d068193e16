"""What the services share: the messages, escaping, HTTP and apprise, and what a chat and its pairing are."""
