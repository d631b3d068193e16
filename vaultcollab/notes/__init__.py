"""The format of notes. Pure: bytes and text in, values out. `docs/format.md` specifies it."""
