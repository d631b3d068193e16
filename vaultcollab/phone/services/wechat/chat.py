"""WeChat: sending to the person, and long polling for what they write."""

import base64
import hashlib
import logging
import secrets
from collections.abc import Iterator
from functools import partial
from importlib.metadata import version

from vaultcollab.format.config.model import Channel
from vaultcollab.mail.attachments import LARGEST
from vaultcollab.phone.services.wechat import media
from vaultcollab.phone.services.wechat.escaping import WECHAT
from vaultcollab.phone.transport.chat_connector import ChatConnector
from vaultcollab.phone.transport.connector import DAY, Allowance, Limits, Rate
from vaultcollab.phone.transport.http_client import PATIENCE, JsonResponse, ServiceError
from vaultcollab.phone.transport.http_responses import failure_by_status
from vaultcollab.phone.transport.json_document import Document
from vaultcollab.phone.transport.messages import Heard, Incoming, Message, Outcome, Upload, content_of
from vaultcollab.store.journal.chat_messages import ChatFile
from vaultcollab.store.journal.outbox import Result
from vaultcollab.store.locations import short_hash

logger = logging.getLogger(__name__)

POLL = 35  # seconds for which the server holds a request, until it names another time
_LONGEST_POLL = 300
_GRACE = 3  # for an answer to arrive
APP_HEADERS = {"iLink-App-Id": "bot", "iLink-App-ClientVersion": "132105"}
_PROTOCOL = "2.4.9"  # the server reads it as the version of Tencent's plugin, and has a minimum
_TEXT, _PICTURE, _FILE = 1, 2, 4  # types of item
_PICTURE_UPLOAD, _FILE_UPLOAD = 1, 3
_TYPING, _DONE_TYPING = 1, 2
_FROM_THE_BOT, _FINISHED = 2, 2
_ERRORS = {-2: Result.CLOSED, -3: Result.UNSENDABLE, -14: Result.EXPIRED}


def post_headers() -> dict[str, str]:
    uin = base64.b64encode(str(secrets.randbits(32)).encode()).decode()
    return {**APP_HEADERS, "AuthorizationType": "ilink_bot_token", "X-WECHAT-UIN": uin}


class WeChat(ChatConnector):
    # It allows ten sends, and throttles a burst. One is spare, for a send that crosses the person's message.
    limits = Limits(
        "WeChat",
        1800,
        len,
        (Rate(1, 2),),
        escaping=WECHAT,
        is_a_chat=True,
        allowance=Allowance(9, 4, DAY),
        largest_file=LARGEST,
    )
    replays = True

    def __init__(self, channel: Channel) -> None:
        super().__init__(channel)
        own = version("vaultcollab")
        self._about = {"channel_version": f"{_PROTOCOL}/vaultcollab-{own}", "bot_agent": f"vaultcollab/{own}"}
        self._poll: float = POLL
        self._has_started = False
        self._typing_ticket = ""

    def _call(self, method: str, held_for: float = 0, /, **fields: object) -> JsonResponse:
        answer = self._http.call(
            "POST",
            f"{self._channel.url}/ilink/bot/{method}",
            json={**fields, "base_info": self._about},
            headers={**post_headers(), "Authorization": f"Bearer {self._channel.token}"},
            held_for=held_for,
        )
        codes = [code for name in ("ret", "errcode") if (code := answer.fields[name].number)]
        if answer.status == 200 and not codes:
            return answer
        code = min(codes, default=answer.status)
        result = _ERRORS.get(code) or failure_by_status(answer.status)
        raise self._http.refusal(result, f"{code} {answer.fields['errmsg'].text}")

    def _send(self, message: Message) -> Outcome:
        text = f"{message.title}  \n{message.body}".rstrip()  # in Markdown, two spaces end a line
        return self._send_item({"type": _TEXT, "text_item": {"text": text}}, message.context)

    def _send_file(self, upload: Upload, message: Message) -> Outcome:
        key = secrets.token_bytes(media.BLOCK)
        body = media.EncryptedFile(upload, key)
        headers = {"Content-Type": "application/octet-stream"}
        answer = self._http.post_bytes(self._place_for(upload, key, len(body)), body, headers=headers)
        if not (reference := answer.get("x-encrypted-param")):
            raise self._http.refusal(Result.FAILED, answer.get("x-error-message", "x-encrypted-param"))
        stored = {
            "encrypt_query_param": reference,
            "aes_key": base64.b64encode(key.hex().encode()).decode(),
            "encrypt_type": 1,
        }
        picture = {"type": _PICTURE, "image_item": {"media": stored, "mid_size": len(body)}}
        file = {
            "type": _FILE,
            "file_item": {"media": stored, "file_name": upload.name, "len": str(upload.size)},
        }
        return self._send_item(picture if upload.is_a_picture else file, message.context)

    def _place_for(self, upload: Upload, key: bytes, padded_size: int) -> str:
        with upload.file.open("rb") as stream:
            digest = hashlib.file_digest(stream, partial(hashlib.md5, usedforsecurity=False))
        try:
            fields = self._call(
                "getuploadurl",
                filekey=(file_key := secrets.token_hex(16)),
                media_type=_PICTURE_UPLOAD if upload.is_a_picture else _FILE_UPLOAD,
                to_user_id=self._channel.person,
                rawsize=upload.size,
                rawfilemd5=digest.hexdigest(),
                filesize=padded_size,
                no_need_thumb=True,
                aeskey=key.hex(),
            ).fields
        except ServiceError as error:
            if error.outcome.result is Result.CLOSED:  # some accounts may send text, and never a file
                error.outcome = error.outcome._replace(result=Result.UNSENDABLE)
            raise
        query = {"encrypted_query_param": fields["upload_param"].text, "filekey": file_key}
        url = fields["upload_full_url"].text.strip() or media.address_on_the_cdn(
            self._channel.url, "upload", query
        )
        return media.checked_address(url, self._channel.url)

    def _send_item(self, item: object, context: str) -> Outcome:
        self._http.secrets.add(context)
        sent = {
            "from_user_id": "",
            "to_user_id": self._channel.person,
            "client_id": f"vaultcollab-{secrets.token_hex(12)}",
            "message_type": _FROM_THE_BOT,
            "message_state": _FINISHED,
            "context_token": context,
            "item_list": [item],
        }
        answer = self._call("sendmessage", msg=sent)
        if not (message_id := answer.fields["message_id"]):
            return Outcome(Result.UNCONFIRMED)  # as for an account that has been muted
        return Outcome(Result.ACCEPTED, message_id=message_id.text, at=answer.at)

    def fetch(self, file: ChatFile) -> Iterator[bytes]:
        chunks = self._http.download(media.checked_address(file.source, self._channel.url))
        return media.decrypted(chunks, file.key) if file.key else chunks

    def show_typing(self, context: str, message_id: str) -> None:
        if not self._typing_ticket:
            settings = self._call("getconfig", ilink_user_id=self._channel.person, context_token=context)
            self._typing_ticket = settings.fields["typing_ticket"].text
        self._set_typing(self._typing_ticket, _TYPING)

    def end_typing(self) -> None:
        ticket, self._typing_ticket = self._typing_ticket, ""
        self._set_typing(ticket, _DONE_TYPING)

    def _set_typing(self, ticket: str, status: int) -> None:
        if ticket:
            self._call("sendtyping", ilink_user_id=self._channel.person, typing_ticket=ticket, status=status)

    def _announce_start(self) -> None:
        self._has_started = True
        try:
            self._call("msg/notifystart", _GRACE - PATIENCE)
        except ServiceError as error:  # whatever is wrong, the poll will say so too
            logger.info("notifystart: %s %s", error.outcome.result, error.outcome.answer)

    def listen(self, cursor: str, *, wait: bool = True) -> Heard:
        if not self._has_started:
            self._announce_start()
        try:
            # It cannot be asked not to hold the request.
            seconds = self._poll * wait + _GRACE
            fields = self._call("getupdates", seconds - PATIENCE, get_updates_buf=cursor).fields
        except ServiceError as error:
            if not error.is_a_timeout:
                raise
            return Heard([], cursor)
        if (named := fields["longpolling_timeout_ms"].number / 1000) > 0:
            self._poll = min(named, _LONGEST_POLL)
        direct = (
            each
            for each in fields["msgs"]
            if not each["group_id"] and each["message_type"].number != _FROM_THE_BOT
        )
        return Heard(
            [_message(each, self._channel.url) for each in direct], fields["get_updates_buf"].text or cursor
        )


def _message(message: Document, server: str) -> Incoming:
    items = list(message["item_list"])
    text = "\n".join(filter(None, map(_text_of, items)))
    files = [file for item in items for file in media.files_in(item, server)]
    quote = next((item["ref_msg"] for item in items if item["ref_msg"]), Document())
    given_id = message["message_id"] or message["client_id"]
    return Incoming(
        id=given_id.text or short_hash(repr(message.value), 24),
        sender=message["from_user_id"].text,
        content=content_of(text, files),
        text=text,
        at=message["create_time_ms"].number / 1000,
        quotes=(quote["svr_id"] or quote["message_item"]["msg_id"]).text or ("?" if quote else ""),
        quoted_text=_text_of(quote["message_item"]) or quote["title"].text,
        context=message["context_token"].text,
        quoted_at=quote["message_item"]["create_time_ms"].number / 1000,
        files=files,
    )


def _text_of(item: Document) -> str:
    return item["text_item"]["text"].text or item["voice_item"]["text"].text
