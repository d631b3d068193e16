"""The outbox: settled events wait here until each channel's courier has delivered them."""
