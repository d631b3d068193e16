"""The one API, `Space`, and the ways in: each parses its input, calls `Space`, and prints."""
