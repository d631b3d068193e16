"""Reviews: the request, rounds of verdicts, and the person's signature."""
