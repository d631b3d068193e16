"""Feishu (飞书) and Lark: an app's bot. It sends over HTTP, and listens through the official SDK."""

import json
import re
import time
import uuid
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from vaultcollab.format.config.model import Channel
from vaultcollab.format.patterns import regex
from vaultcollab.mail.attachments import MEGABYTE
from vaultcollab.phone.services.feishu.connection import Socket
from vaultcollab.phone.transport.chat_connector import ChatConnector
from vaultcollab.phone.transport.connector import Limits, Rate, in_json
from vaultcollab.phone.transport.escaping import UNCHANGED
from vaultcollab.phone.transport.http_client import JsonResponse
from vaultcollab.phone.transport.http_responses import failure_by_status
from vaultcollab.phone.transport.json_document import Document
from vaultcollab.phone.transport.messages import (
    Button,
    Heard,
    Incoming,
    Message,
    Outcome,
    Upload,
    content_of,
    with_address,
)
from vaultcollab.phone.transport.proxies import through
from vaultcollab.store.journal.chat_messages import ChatFile, Content, FileKind
from vaultcollab.store.journal.outbox import Result

_POLL = 25  # seconds; long enough for a connection to have failed, if it is going to
_SHORT_POLL = 4
_RENEWED_BEFORE = 300
_LARGEST_PICTURE = 10 * MEGABYTE
_KINDS = {
    "image": FileKind.PICTURE,
    "img": FileKind.PICTURE,
    "audio": FileKind.VOICE,
    "media": FileKind.VIDEO,
    "file": FileKind.OTHER,
}
_MARKUP = regex(r"[<\[]|\*\*|~~")  # a text message has tags, links, emoji and styles, and no escape
_ERRORS = {
    **dict.fromkeys((99991400, 230020), Result.WAIT),
    99991403: Result.OUT_OF_QUOTA,
    **dict.fromkeys((10003, 10014, 10015, 230006, 230013, 230027, 230053, 99991672), Result.MISCONFIGURED),
    **dict.fromkeys((99991661, 99991663), Result.FAILED),  # a stale access token
}


class FeishuChat(ChatConnector):
    limits = Limits(
        "Feishu",
        12_000,
        in_json,
        (Rate(5, 1),),
        escaping=UNCHANGED,
        is_a_chat=True,
        buttons=20,
        largest_file=30 * MEGABYTE,
    )

    def __init__(self, channel: Channel) -> None:
        super().__init__(channel)
        self._access_token, self._renew_at = "", 0.0
        self._socket: Socket | None = None
        self._typing = ""  # the path of the reaction that stands for it

    def _call(self, method: str, path: str, fields: object, headers: dict[str, str]) -> JsonResponse:
        return self._checked(self._http.call(method, self._url(path), json=fields, headers=headers))

    def _url(self, path: str) -> str:
        return f"{self._channel.url}/open-apis/{path}"

    def _checked(self, answer: JsonResponse) -> JsonResponse:
        if answer.status == 200 and answer.fields["code"].value == 0:
            return answer
        self._renew_at, code = 0, answer.fields["code"].number
        result = _ERRORS.get(code) or failure_by_status(answer.status)
        raise self._http.refusal(result, f"{code} {answer.fields['msg'].text}")

    def authorization(self) -> dict[str, str]:
        if time.time() > self._renew_at:
            app_id, _, secret = self._channel.token.partition(":")
            app = {"app_id": app_id, "app_secret": secret}
            fields = self._call("POST", "auth/v3/tenant_access_token/internal", app, {}).fields
            self._access_token = fields["tenant_access_token"].text
            self._renew_at = time.time() + fields["expire"].number - _RENEWED_BEFORE
            self._http.secrets.add(self._access_token)
        return {"Authorization": f"Bearer {self._access_token}"}

    def _send(self, message: Message) -> Outcome:
        needs_a_card = message.buttons or message.code or _MARKUP.search(message.text)
        content = _card(message.text, message.buttons) if needs_a_card else {"text": message.text}
        return self._post("interactive" if needs_a_card else "text", content, message)

    def _send_file(self, upload: Upload, message: Message) -> Outcome:
        if upload.is_a_picture and upload.size <= _LARGEST_PICTURE:
            kind, fields = "image", {"image_type": "message"}
        else:
            kind, fields = "file", {"file_type": "stream", "file_name": upload.name}
        answer = self._http.call_with_a_file(
            self._url(f"im/v1/{kind}s"), fields, kind, upload, self.authorization()
        )
        key = self._checked(answer).fields["data"][f"{kind}_key"].text
        return self._post(kind, {f"{kind}_key": key}, message)

    def _post(self, kind: str, content: object, message: Message) -> Outcome:
        fields = {
            "receive_id": self._channel.person,
            "msg_type": kind,
            "content": json.dumps(content, ensure_ascii=False),
            "uuid": message.key or uuid.uuid4().hex,
        }
        answer = self._call("POST", "im/v1/messages?receive_id_type=open_id", fields, self.authorization())
        return Outcome(Result.ACCEPTED, message_id=answer.fields["data"]["message_id"].text, at=answer.at)

    def fetch(self, file: ChatFile) -> Iterator[bytes]:
        query = {"type": "image" if file.kind is FileKind.PICTURE else "file"}
        return self._http.download(self._url(file.source), params=query, headers=self.authorization())

    def show_typing(self, context: str, message_id: str) -> None:
        """It has only a reaction for that, which stays until it is deleted."""
        reactions = f"im/v1/messages/{quote(message_id, safe='')}/reactions"
        if not self._typing.startswith(reactions):
            self.end_typing()
            answer = self._call(
                "POST", reactions, {"reaction_type": {"emoji_type": "Typing"}}, self.authorization()
            )
            self._typing = f"{reactions}/{quote(answer.fields['data']['reaction_id'].text, safe='')}"

    def end_typing(self) -> None:
        reaction, self._typing = self._typing, ""
        if reaction:
            self._call("DELETE", reaction, None, self.authorization())

    def remove_buttons(self, message_id: str, text: str) -> None:
        fields = {"content": json.dumps(_card(text, ()), ensure_ascii=False)}
        self._call("PATCH", f"im/v1/messages/{quote(message_id, safe='')}", fields, self.authorization())

    def listen(self, cursor: str, *, wait: bool = True) -> Heard:
        """It has no cursor: an event comes again unless it is acknowledged."""
        socket = self._socket = self._socket or Socket(self._channel)
        report = socket.next_report(_POLL if wait else _SHORT_POLL)
        if failure := report["failure"].text:
            self.close()
            raise self._http.refusal(Result(failure), report["words"].text + through(self._channel.proxy))
        return Heard(list(filter(None, (_tap(report["event"]), _message(report["event"]["event"])))), cursor)

    def close(self) -> None:
        socket, self._socket = self._socket, None
        if socket:
            socket.close()


def _card(text: str, buttons: Sequence[Button]) -> dict[str, object]:
    def plain(content: str) -> dict[str, str]:
        return {"tag": "plain_text", "content": content}

    actions = [{"tag": "button", "text": plain(each.label), "value": {"data": each.data}} for each in buttons]
    elements: list[object] = [{"tag": "div", "text": plain(text)}]
    if actions:
        elements.append({"tag": "action", "layout": "flow", "actions": actions})
    return {"config": {"update_multi": True}, "elements": elements}


def _tap(envelope: Document) -> Incoming | None:
    if not (data := envelope["event"]["action"]["value"]["data"].text):
        return None
    sender = envelope["event"]["operator"]["open_id"].text
    return Incoming(envelope["header"]["event_id"].text or data, sender, Content.TAP, data)


def _message(event: Document) -> Incoming | None:
    message = event["message"]
    if message["chat_type"].text != "p2p":
        return None
    text = _text_of(message)
    files = _files_in(message, has_words=bool(text))
    return Incoming(
        id=message["message_id"].text,
        sender=event["sender"]["sender_id"]["open_id"].text,
        content=content_of(text, files),
        text=text,
        at=message["create_time"].number / 1000,
        quotes=message["parent_id"].text,
        files=files,
    )


def _text_of(message: Document) -> str:
    content = Document.parse(message["content"].text)
    if message["message_type"].text == "text":
        text = content["text"].text
    else:
        text = content["speech_to_text"].text or _text_of_post(_post_in(content))
    names = {mention["key"].text: mention["name"].text for mention in message["mentions"]}
    return re.sub(r"@_user_\d+", lambda key: f"@{names[key[0]]}" if names.get(key[0]) else key[0], text)


def _files_in(message: Document, *, has_words: bool) -> list[ChatFile]:
    content = Document.parse(message["content"].text)
    post, kind = _post_in(content), _KINDS.get(message["message_type"].text)
    lines = post["content"] or post["content_v2"]
    parts = [(_KINDS.get(part["tag"].text), part) for line in lines for part in line]
    parts += [(FileKind.OTHER, file) for file in content["files"]]
    if not (kind is FileKind.VOICE and has_words):
        parts.append((kind, content))
    resources = f"im/v1/messages/{quote(message['message_id'].text, safe='')}/resources"
    return [
        ChatFile(kind, part["file_name"].text, source=f"{resources}/{quote(key.text, safe='')}")
        for kind, part in parts
        if kind and (key := part["file_key"] or part["image_key"])
    ]


def _post_in(content: Document) -> Document:
    """The app makes rich text of a list, a pasted link, or words with a picture."""
    posts = (content, content["zh_cn"], content["en_us"], content["ja_jp"])
    return next((each for each in posts if each["content"] or each["content_v2"]), content)


def _text_of_post(post: Document) -> str:
    lines = ("".join(map(_text_of_part, line)) for line in post["content_v2"] or post["content"])
    return "\n".join([post["title"].text, *lines]).strip()


def _text_of_part(part: Document) -> str:
    text = part["text"].text
    match part["tag"].text:
        case "a":
            return with_address(text, part["href"].text)
        case "at":
            return "@" + (part["user_name"] or part["user_id"]).text.removeprefix("@")
        case "emotion":
            return f":{part['emoji_type'].text}:"
        case "code_block":
            return f"```{part['language'].text.lower()}\n{text.rstrip()}\n```"
        case "md":
            without_pictures = re.sub(r"!\[[^\[\]]*+\]\(img_[\w-]++\)", "", text)
            return re.sub(r'<at user_id="[^"<]*+">([^<]*+)</at>', r"@\1", without_pictures)
    return text
