"""What waits for the person: one list, derived from the markdown, and one way in which each is answered.

A command, a tick, typed text and a reply all become a `meaning.Reply`, which `answering` carries out.
"""
