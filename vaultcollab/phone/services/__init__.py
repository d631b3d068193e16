"""A module for each service that only sends, and a folder for each that can be paired.

`pushes` finds the former by a channel's URL, and `chats` the latter by name.
"""
