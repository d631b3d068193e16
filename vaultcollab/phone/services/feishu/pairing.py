"""Feishu: a QR code that makes an app for whoever scans it, or a code for an app that was made by hand."""

import time

from vaultcollab.errors import RefusedError, UsageError, WaitTimeoutError
from vaultcollab.format.config.model import Channel
from vaultcollab.phone.services.feishu.brands import FEISHU, LARK, Brand
from vaultcollab.phone.services.feishu.chat import FeishuChat
from vaultcollab.phone.services.feishu.connection import require_sdk
from vaultcollab.phone.transport.http_client import HttpClient, ServiceError
from vaultcollab.phone.transport.json_document import Document
from vaultcollab.phone.transport.pairing import Guide, Invitation, Match, await_code, is_passing, new_code
from vaultcollab.phone.transport.urls import with_parameter
from vaultcollab.store.journal.outbox import Result

_SLOWER_BY = 5
_CODE_LASTS = 3600  # unless it says otherwise
_APP = {"archetype": "PersonalAgent", "auth_method": "client_secret", "request_user_info": "open_id"}


def pair(channel: Channel, guide: Guide) -> Match:
    require_sdk()
    brand = next((each for each in (FEISHU, LARK) if each.open == channel.url), Brand(*[channel.url] * 3))
    if not channel.token:
        channel = _register(channel, brand, guide)
    elif ":" not in channel.token:
        raise UsageError("usage.feishu_token")
    if channel.person:
        return Match(channel)
    chat, code = FeishuChat(channel), new_code()
    chat.authorization()  # a wrong secret shows now, and not after the code was sent
    link = f"{brand.applink}/client/bot/open?appId={channel.token.partition(':')[0]}"
    guide.invite(Invitation(link, code, guide.say("feishu.code", code=code)))
    message, heard = await_code(chat, code, guide)
    return Match(channel._replace(person=message.sender), heard)


def _register(channel: Channel, brand: Brand, guide: Guide) -> Channel:
    http = HttpClient(channel)

    def call(action: str, **form: str) -> Document:
        url = f"{brand.accounts}/oauth/v1/app/registration"
        return http.call("POST", url, data={"action": action, **form}).fields

    if "client_secret" not in (method.text for method in call("init")["supported_auth_methods"]):
        raise RefusedError("pairing.by_hand")
    if not (begun := call("begin", **_APP))["device_code"]:
        raise http.refusal(Result.FAILED, begun["error"].text)
    # Or the page offers the person's other apps, whose messages two listeners would then share at random.
    link = with_parameter(begun["verification_uri_complete"].text, "createOnly", "true")
    guide.invite(Invitation(link, None, guide.say("feishu")))
    interval = max(begun["interval"].number, 1)
    deadline = guide.clock() + ((begun["expires_in"] or begun["expire_in"]).number or _CODE_LASTS)
    while guide.clock() < deadline:
        time.sleep(interval)
        try:
            app = call("poll", device_code=begun["device_code"].text)
        except ServiceError as error:
            if not is_passing(error):
                raise
            continue
        if has_moved := app["user_info"]["tenant_brand"].text == "lark" and brand is FEISHU:
            brand = LARK
        if app["client_id"] and app["client_secret"]:
            token = f"{app['client_id'].text}:{app['client_secret'].text}"
            return channel._replace(url=brand.open, token=token, person=app["user_info"]["open_id"].text)
        match app["error"].text:
            case "slow_down":
                interval += _SLOWER_BY
            case "access_denied":
                raise RefusedError("pairing.denied")
            case "expired_token":
                break
            case unknown if unknown not in ("", "authorization_pending") and not has_moved:
                raise http.refusal(Result.FAILED, f"{unknown} {app['error_description'].text}")
    raise WaitTimeoutError("timeout.pairing")
