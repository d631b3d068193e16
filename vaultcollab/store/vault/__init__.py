"""All access to the vault's files: where the targets are, listing, reading and safe writing."""
