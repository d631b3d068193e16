"""The ways in. Each parses its input, calls `Space`, and prints."""
