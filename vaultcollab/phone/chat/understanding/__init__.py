"""Understanding a chat message: from what the person has written to actions.

`message` is the way in. `phrases` and `stop_words` read the words, `scene` looks up what they may be about,
and `choice` picks the actions from both.
"""
