"""The phone: settled events wait in the outbox, for each channel, until a service has accepted them."""
