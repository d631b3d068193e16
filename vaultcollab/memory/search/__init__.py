"""Full-text search: the `query`, the `passages` of a note, their `indexing`, `ranking` and `snippets`."""
