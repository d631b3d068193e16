"""Steering from a chat app, in the same way for every service.

`listening` stores what comes in. `phrases`, `stopping` and `choosing` say what it means, without side
effects, and `handling` has `doing` carry that out once. The reply leaves through the outbox, like any push.
"""
