"""Setting a space up."""
