"""How what goes to a phone is worded. `message` is the way in, and the sentences are in `words`. Pure."""
