"""What the vault remembers: its rules, search, lessons, the tasks' pages, what runs cost, and the report."""
