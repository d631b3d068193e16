"""Channel URLs: what people paste, the traps in it, and keeping it out of sight. Pure."""

import re
from collections.abc import Mapping
from urllib.parse import unquote

from vaultcollab.config.model import VARIABLE
from vaultcollab.errors import UsageError
from vaultcollab.notes.secrets import MASK, mask

_KEY = r"((?:[\w-]|\$\{\w+\})+)"
_WEBHOOKS = {
    rf"qyapi\.weixin\.qq\.com/cgi-bin/webhook/send/?\?key={_KEY}": r"wecombot://\1",
    rf"oapi\.dingtalk\.com/robot/send\?access_token={_KEY}&secret={_KEY}": r"dingtalk://\2@\1",
    rf"oapi\.dingtalk\.com/robot/send\?access_token={_KEY}": r"dingtalk://\1",
    rf"open\.feishu\.cn/open-apis/bot/v2/hook/{_KEY}": r"feishu://\1",
    rf"open\.larksuite\.com/open-apis/bot/v2/hook/{_KEY}": r"lark://\1",
    rf"(?:sctapi\.ftqq\.com|\w+\.push\.ft07\.com(?:/send)?)/{_KEY}\.send": r"schan://\1",
    rf"(?:www\.)?pushplus\.plus/send/?\?token={_KEY}": r"pushplus://\1",
    r"api\.telegram\.org/bot([^/?]+)/\w+\?(?:.*&)?chat_id=(-?\d+)": r"tgram://\1/\2",
    r"api\.telegram\.org/bot([^/?]+)": r"tgram://\1",
    rf"api\.day\.app/{_KEY}": r"barks://api.day.app/\1",
    rf"ntfy\.sh/{_KEY}": r"ntfys://ntfy.sh/\1",
}


def apprise_url(given: str) -> str:
    """The apprise URL for a service's own webhook URL; any other URL as it is."""
    url = given.strip().strip("<>\"'“”")
    for pattern, replacement in _WEBHOOKS.items():
        if match := re.match(f"https?://{pattern}", url, re.IGNORECASE):
            return match.expand(replacement)
    return f"schan://{url}" if re.fullmatch(r"(SCT|sctp)\d+[Tt]\w+", url) else url


def resolve(given: str, environment: Mapping[str, str]) -> str:
    """The URL to send to. Raises `UsageError` rather than let a message go astray."""
    if missing := [name for name in VARIABLE.findall(given) if not environment.get(name, "").strip()]:
        raise UsageError("channel_url.variable", name=missing[0])
    url = apprise_url(VARIABLE.sub(lambda match: environment[match[1]].strip(), given))
    check_traps(url)
    return url


def check_traps(url: str) -> None:
    scheme, _, rest = url.partition("://")
    place, _, query = rest.partition("?")
    if scheme.lower() == "wecom":  # PushPlus: a bot's key and every message would go to another company
        raise UsageError("channel_url.wecom")
    if scheme.lower() in ("tgram", "telegram") and not VARIABLE.fullmatch(place):
        chats = [chat for chat in re.split("[/,]", place)[1:] if chat] + re.findall(
            r"(?:^|&)to=([^&]+)", query
        )
        if len(chats) != 1:  # with none, it goes to whoever wrote to the bot first
            raise UsageError("channel_url.telegram_chat")


def with_parameter(url: str, name: str, value: str) -> str:
    place, _, query = url.partition("?")
    kept = [pair for pair in query.split("&") if pair and not pair.lower().startswith(f"{name}=")]
    return f"{place}?{'&'.join([*kept, f'{name}={value}'])}"


def scrub(text: str, url: str) -> str:
    """A service's answer without any part of the URL. An ntfy topic is a password, however short."""
    place, _, query = url.partition("://")[2].partition("?")
    values = [value for pair in query.split("&") if len(value := pair.partition("=")[2]) >= 8]
    parts = {form for part in (*re.split("[/:@,]", place), *values) for form in (part, unquote(part))}
    text = re.sub(r'("(?:topic|access_token)": ")[^"]*', rf"\1{MASK}", text)
    return mask(text, [part for part in parts if len(part) >= 4])
