"""A note: its frontmatter, its markup, its receipts and its fingerprint."""
