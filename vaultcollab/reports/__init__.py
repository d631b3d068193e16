"""How things stand: `status`, `doctor`, and the files that are generated into the space."""
