"""The connector of a paired chat, which listens as well as sends."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from vaultcollab.format.config.model import Channel
from vaultcollab.phone.transport.connector import Limits
from vaultcollab.phone.transport.http_client import HttpClient, ServiceError
from vaultcollab.phone.transport.messages import Heard, Incoming, Message, Outcome, Upload
from vaultcollab.store.journal.chat_messages import ChatFile


class ChatConnector(ABC):
    """Whatever fails raises `ServiceError`, but for `send`."""

    limits: Limits  # whose escaping has no look-alikes, since the person allows what a chat shows
    replays = False  # without a cursor, it may deliver what it has delivered before

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._http = HttpClient(channel)

    def send(self, message: Message) -> Outcome:
        try:
            if message.upload:
                return self._send_file(message.upload, message)
            return self._send(self.limits.escaped(message))
        except ServiceError as error:
            return error.outcome

    @abstractmethod
    def _send(self, message: Message) -> Outcome: ...

    @abstractmethod
    def listen(self, cursor: str, *, wait: bool = True) -> Heard:
        """What came after the cursor, waiting a while if nothing has.

        The next call tells the service that all of it has arrived, so store the messages first.
        """

    def _send_file(self, upload: Upload, message: Message) -> Outcome:
        """For one whose limits take files."""
        raise NotImplementedError

    def fetch(self, file: ChatFile) -> Iterator[bytes]:
        """For one whose messages have files. It asks nobody but the service."""
        raise NotImplementedError

    def show_typing(self, context: str, message_id: str) -> None:  # noqa: B027
        """Where the service can. It is called every few seconds, with the message that is being answered."""

    def end_typing(self) -> None:  # noqa: B027
        """Where it does not end by itself."""

    def acknowledge(self, tap: Incoming) -> None:  # noqa: B027
        """Where the app shows a spinner until then."""

    def remove_buttons(self, message_id: str, text: str) -> None:  # noqa: B027
        """Where the service can."""

    def close(self) -> None:  # noqa: B027
        """From any thread: stop listening."""
