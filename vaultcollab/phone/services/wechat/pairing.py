"""WeChat: a QR code, and perhaps a PIN that the phone shows. Whoever scans it is the person."""

import time
import unicodedata
from urllib.parse import urlsplit

from vaultcollab.errors import RefusedError, UsageError, WaitTimeoutError
from vaultcollab.format.config.model import Channel
from vaultcollab.phone.services.wechat.chat import APP_HEADERS, POLL, post_headers
from vaultcollab.phone.transport.http_client import HttpClient, ServiceError
from vaultcollab.phone.transport.json_document import Document
from vaultcollab.phone.transport.pairing import (
    CODE_LASTS,
    MOST_TRIES,
    REST,
    Guide,
    Invitation,
    Match,
    is_passing,
)
from vaultcollab.store.journal.outbox import Result

_MOST_CODES = 3
_WANTS_THE_PIN = ("need_verifycode", "confirmed_but_need_verifycode")
_SPENT = ("expired", "verify_code_blocked")


def pair(channel: Channel, guide: Guide) -> Match:
    """The channel has a token and a person if it is being paired again."""
    http, deadline = HttpClient(channel), guide.clock() + CODE_LASTS
    guide.warn(guide.say("wechat.warning"))
    for attempt in range(_MOST_CODES):
        held = {"local_token_list": [channel.token] if channel.token else []}
        url = f"{channel.url}/ilink/bot/get_bot_qrcode?bot_type=3"
        code = http.call("POST", url, json=held, headers=post_headers()).fields
        if not (code["qrcode"] and code["qrcode_img_content"]):
            raise http.refusal(Result.FAILED, f"{code['ret'].text} {code['errmsg'].text}")
        instructions = guide.say("wechat.again" if attempt else "wechat")
        guide.invite(Invitation(code["qrcode_img_content"].text, None, instructions))
        login = _await_scan(http, channel.url, code["qrcode"].text, guide, deadline)
        if login["status"].text not in _SPENT:
            return Match(_logged_in(channel, login), is_as_before=login["status"].text != "confirmed")
    raise WaitTimeoutError("timeout.pairing")


def _await_scan(http: HttpClient, server: str, qrcode: str, guide: Guide, deadline: float) -> Document:
    pin, pins_tried = "", 0
    while guide.clock() < deadline:
        login = _status(http, server, {"qrcode": qrcode, **({"verify_code": pin} if pin else {})})
        status = login["status"].text
        if status in ("confirmed", "binded_redirect", *_SPENT):
            return login
        if status in _WANTS_THE_PIN:
            if (pins_tried := pins_tried + 1) > MOST_TRIES:
                raise RefusedError("pairing.tries", count=MOST_TRIES)
            typed = guide.ask(guide.say("wechat.wrong_pin" if pin else "wechat.pin"))
            if not (pin := "".join(unicodedata.normalize("NFKC", typed).split())):
                raise UsageError("pairing.no_pin")
            continue
        if status == "scaned":
            pin = ""
        elif status == "scaned_but_redirect" and login["redirect_host"]:
            server = _on_the_same_scheme(server, login["redirect_host"].text)
        time.sleep(REST)
    raise WaitTimeoutError("timeout.pairing")


def _status(http: HttpClient, server: str, query: dict[str, str]) -> Document:
    url = f"{server}/ilink/bot/get_qrcode_status"
    try:
        return http.call("GET", url, params=query, headers=APP_HEADERS, held_for=POLL).fields
    except ServiceError as error:
        if is_passing(error):
            return Document()
        raise


def _logged_in(channel: Channel, login: Document) -> Channel:
    if login["status"].text == "confirmed":
        server = _on_the_same_scheme(channel.url, login["baseurl"].text or channel.url)
        channel = channel._replace(
            url=server, token=login["bot_token"].text, person=login["ilink_user_id"].text
        )
    if not (channel.token and channel.person):
        raise RefusedError("pairing.bound")
    return channel


def _on_the_same_scheme(server: str, place: str) -> str:
    """So that no answer can send the token somewhere without TLS."""
    return f"{urlsplit(server).scheme}://{place.rpartition('://')[2].rstrip('/')}"
