"""Where things are kept: the vault's files, the journal beside it, and the ledger within it."""
