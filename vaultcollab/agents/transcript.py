"""What a run's standard output says, for a host that prints a line of JSON for each event. Pure."""

import json

from vaultcollab.agents.hosts.base import Heard, Host


class Transcript:
    def __init__(self, host: Host) -> None:
        self._host = host
        self.latest = Heard()  # each field as it was last heard

    def take(self, line: bytes) -> bytes:
        """Returns the line if it is no event."""
        if not line.startswith(b'{"type":'):
            return line
        try:
            heard = self._host.hear(json.loads(line))
        except ValueError:
            return line
        self.latest = Heard(*(str(new or old) for new, old in zip(heard, self.latest, strict=True)))
        return b""
