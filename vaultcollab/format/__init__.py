"""The formats of all that people and agents write: notes, entries, cards and the configuration.

`docs/format.md` specifies them. All is pure, but for reading the configuration's file.
"""
