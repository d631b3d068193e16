"""The configuration file: its values (`model`) and reading it (`load`). `store.config_file` changes it."""
