"""The phone: what is pushed to it, what the person writes from it, and the services between."""
