"""Getting mail to agents: connecting their hosts, what a hook tells them, and waking them."""
