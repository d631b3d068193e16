"""Steering from a chat app, in the same way for every service.

`listener` hears a message and `intake` stores it. `handler` has `understanding` say what it asks for, and
`actions` carry that out, exactly once. The reply leaves through the outbox, like any push.
"""
