"""The gate: git commits and pushes only what the person has signed."""
