"""What a card or a message says of itself: who it is for and from, how it stands, and so on. All pure.

`reader` is the way in. `opening`, `body`, `pairs` and `naming` find statements, the other modules make
sense of their values, and every word that any of them knows is in `word_table`.
"""
