"""What needs the person: decisions, with a module for each kind, and problems.

Every route ends in `answers.decide`, which records one answer. Its kind then makes the effects follow.
"""
