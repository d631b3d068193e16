"""Tasks, their reviews, the pins of the reviewed files, and the gate in git."""
