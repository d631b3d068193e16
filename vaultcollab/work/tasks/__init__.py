"""Tasks and their plans. A card never changes, and its log is the only truth about its status."""
