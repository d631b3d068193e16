"""The services that reach the phone: one module for each, behind the interface in `base`."""
