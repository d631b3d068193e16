"""Understanding a chat message: from what the person has written to actions.

`message` is the way in. `phrases`, `stop_words` and `small_talk` read the words, `scene` looks up what they
may be about, and `choice` picks the actions from both.
"""
