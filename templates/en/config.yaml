# vaultcollab. `vaultcollab manual config` explains every key.
# Keep this file private, and outside the vault: channel URLs are secrets.
vault: $vault
language: $language
agents: $agents
