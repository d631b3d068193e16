"""Tasks, plans and reviews. A card never changes, and its log is the only truth about its status."""
