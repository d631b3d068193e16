"""Where a secret stands in a text, and what takes its place."""

Span = tuple[int, int]
MASK = "•••"
