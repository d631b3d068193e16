"""Entries: the lines of logs, ledgers, letters and the board that end in a comment for machines."""
