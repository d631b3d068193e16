"""Refuses any connection beyond loopback, in the tests and in every Python process that they start."""

import sys


def refuse_outside(event, arguments):
    if event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    else:
        return
    if host not in (None, "localhost", "::1", "127.0.0.1"):
        raise PermissionError(f"tests may not reach {host}")


sys.addaudithook(refuse_outside)
