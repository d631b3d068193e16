# vaultcollab. Every key is explained in config.example.yaml.
# Keep this file private, and outside the vault: channel URLs are secrets.
vault: $vault
language: $language
agents: $agents
