"""The one pass that brings everything up to date. Commands, the watcher and the tests all call it.

It scans, `survey` reads how things stand, a pure `plan` chooses `actions`, and `passes` applies them.
"""
