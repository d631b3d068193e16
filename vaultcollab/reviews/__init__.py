"""Reviews: the request, rounds of verdicts, the person's sign-off, and the gate that checks them."""
