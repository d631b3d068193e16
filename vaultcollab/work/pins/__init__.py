"""What a review is about: its files by their hashes, and how they differ from git's HEAD."""
