"""Times and rules as people type them, in both languages. All of it is pure.

The grammar is small and refuses what it does not know, since libraries misread such phrases without a word.
`reading` is the way in. It finds `days`, `clock_times` and `repeats` with a `cursor`, and `recurrence` has
the times that a rule gives.
"""
