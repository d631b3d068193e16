"""The configuration file: its values (`model`), reading it (`load`) and changing it (`edit`)."""
