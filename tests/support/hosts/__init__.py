"""Real agent hosts from npm, with the test in the place of their model."""
