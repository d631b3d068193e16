"""ntfy: pushes go to one secret topic, and taps and typed replies come on another."""

import json
from collections.abc import Iterator
from urllib.parse import urlsplit

from vaultcollab.format.config.model import Channel
from vaultcollab.format.patterns import regex
from vaultcollab.mail.attachments import LARGEST, MEGABYTE
from vaultcollab.phone.transport.chat_connector import ChatConnector
from vaultcollab.phone.transport.connector import Limits
from vaultcollab.phone.transport.escaping import UNCHANGED
from vaultcollab.phone.transport.http_client import ForeignAddressError, JsonResponse
from vaultcollab.phone.transport.http_responses import failure_by_status
from vaultcollab.phone.transport.json_document import Document
from vaultcollab.phone.transport.messages import (
    TAP_PREFIX,
    Button,
    Heard,
    Incoming,
    Message,
    Outcome,
    Upload,
    content_of,
)
from vaultcollab.phone.transport.urls import is_on_server
from vaultcollab.store.journal.chat_messages import ChatFile, Content, FileKind
from vaultcollab.store.journal.outbox import Result

_LONGEST_SILENCE = 100  # seconds; it sends a keepalive every 45
_LONGEST_LINK = 1000
_LOUD, _QUIET = 4, 2
_OUT_OF_QUOTA = 42908
_AN_UPLOAD = regex(r"/file/[\w.-]+\Z")
_KINDS = {"image": FileKind.PICTURE, "audio": FileKind.VOICE, "video": FileKind.VIDEO}


class NtfyChat(ChatConnector):
    limits = Limits("ntfy", 3500, escaping=UNCHANGED, is_a_chat=True, buttons=3, largest_file=LARGEST)
    replays = True

    def __init__(self, channel: Channel) -> None:
        super().__init__(channel)
        if urlsplit(channel.url).hostname == "ntfy.sh":
            self.limits = self.limits._replace(per_day=250, largest_file=2 * MEGABYTE)
        self._headers = {"Authorization": f"Bearer {channel.token}"} if channel.token else {}
        self._stream: Iterator[list[Document]] | None = None

    def _send(self, message: Message) -> Outcome:
        has_a_title = message.body and len(message.title) <= self.limits.title_length
        fields = {
            "topic": self._channel.person,
            **(
                {"title": message.title, "message": message.body}
                if has_a_title
                else {"message": message.text}
            ),
            "priority": _LOUD if message.is_loud else _QUIET,
            "click": message.link if len(message.link) <= _LONGEST_LINK else "",
            "actions": [self._action(button) for button in message.buttons],
        }
        # In UTF-8, as escapes would double the size of Chinese, which the server limits.
        data = json.dumps(fields, ensure_ascii=False).encode()
        return self._outcome(
            self._http.call("POST", f"{self._channel.url}/", data=data, headers=self._headers)
        )

    def _send_file(self, upload: Upload, message: Message) -> Outcome:
        url = f"{self._channel.url}/{self._channel.person}"
        query = {"filename": upload.name, "message": upload.name, "priority": _QUIET}
        with upload.file.open("rb") as stream:
            return self._outcome(
                self._http.call("PUT", url, data=stream, params=query, headers=self._headers)
            )

    def fetch(self, file: ChatFile) -> Iterator[bytes]:
        """Its sender may have chosen any address."""
        if not is_on_server(file.source, self._channel.url) or not _AN_UPLOAD.search(file.source):
            raise ForeignAddressError
        return self._http.download(file.source, headers=self._headers)

    def _outcome(self, answer: JsonResponse) -> Outcome:
        if answer.status == 200 and answer.fields["id"]:
            return Outcome(Result.ACCEPTED, message_id=answer.fields["id"].text, at=answer.at)
        code = answer.fields["code"].number
        result = Result.OUT_OF_QUOTA if code == _OUT_OF_QUOTA else failure_by_status(answer.status)
        raise self._http.refusal(result, f"{code} {answer.fields['error'].text}")

    def _action(self, button: Button) -> dict[str, object]:
        """Without the access token, which every subscriber could read."""
        url = f"{self._channel.url}/{self._channel.replies}"
        return {
            "action": "http",
            "label": button.label,
            "url": url,
            "method": "POST",
            "body": button.data,
            "clear": True,
        }

    def listen(self, cursor: str, *, wait: bool = True) -> Heard:
        """The cursor is a time, as an id that the server has forgotten brings its whole cache."""
        if wait:
            self._stream = self._stream or self._subscribe(since=cursor or "all")
            if (events := next(self._stream, None)) is None:
                self._stream, events = None, []
        else:
            events = [event for batch in self._subscribe(since=cursor or "all", poll="1") for event in batch]
        messages = [self._message(event) for event in events if event["event"].text == "message"]
        return Heard(messages, str(int(messages[-1].at)) if messages else cursor)

    def _subscribe(self, **query: str) -> Iterator[list[Document]]:
        url = f"{self._channel.url}/{self._channel.replies}/json"
        return self._http.stream(url, _LONGEST_SILENCE, params=query, headers=self._headers)

    def _message(self, event: Document) -> Incoming:
        """Whoever knows the topic is the person."""
        text, files = event["message"].text, []
        if attachment := event["attachment"]:
            name, media_type = attachment["name"].text, attachment["type"].text
            kind = _KINDS.get(media_type.partition("/")[0], FileKind.OTHER)
            files = [ChatFile(kind, name, attachment["size"].number, attachment["url"].text)]
            text = "" if text in (f"You received a file: {name}", "triggered") else text  # the server's own
        content = Content.TAP if text.startswith(TAP_PREFIX) and not files else content_of(text, files)
        return Incoming(
            event["id"].text, self._channel.person, content, text, event["time"].number, files=files
        )
