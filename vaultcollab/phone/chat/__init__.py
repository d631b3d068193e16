"""Steering from a chat app, in the same way for every service.

`listener` hears a message, `intake` stores it, and `downloads` fetches its files. `handler` has
`understanding` say what it asks for, and `actions` carry that out, exactly once. What is no command and no
answer is `conversation`. The reply leaves through the outbox, like any push.
"""
