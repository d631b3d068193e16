"""How a push is worded: each event's headline, and the message that they make together. Pure."""
