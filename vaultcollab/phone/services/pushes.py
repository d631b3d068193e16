"""The services that only send, and finding one by a channel's URL as people paste it."""

from vaultcollab.phone.services.bark import Bark
from vaultcollab.phone.services.dingtalk import DingTalk
from vaultcollab.phone.services.discord import Discord
from vaultcollab.phone.services.email import Mail
from vaultcollab.phone.services.feishu.push import Feishu
from vaultcollab.phone.services.ntfy.push import Ntfy
from vaultcollab.phone.services.pushplus import PushPlus
from vaultcollab.phone.services.serverchan import ServerChan
from vaultcollab.phone.services.telegram.push import Telegram
from vaultcollab.phone.services.wechat.relays import limits_if_relayed
from vaultcollab.phone.services.wecom import WeComApp, WeComBot
from vaultcollab.phone.services.wxpusher import WxPusher
from vaultcollab.phone.transport.connector import Limits
from vaultcollab.phone.transport.push_service import PushService

SERVICES = (
    *(WeComBot(), WeComApp(), ServerChan(), PushPlus(), WxPusher()),
    *(Telegram(), Feishu(), DingTalk(), Bark(), Ntfy(), Mail(), Discord()),
)


def service_of(url: str) -> PushService:
    scheme = url.partition("://")[0].lower()
    return next((service for service in SERVICES if scheme in service.schemes), PushService())


def limits_of(url: str) -> Limits:
    service = service_of(url)
    return limits_if_relayed(url, service.limits) or service.limits_for(url)


def _unquoted(given: str) -> str:
    return given.strip().strip("<>\"'“”")


def check_pasted(given: str) -> None:
    """Only for a new channel: one that is stored goes on working as it did."""
    url = _unquoted(given)
    for service in (service for service in SERVICES if service.from_webhook(url)):
        service.check_pasted(url)


def apprise_url(given: str) -> str:
    """The apprise URL for a service's own webhook URL; any other URL as it is."""
    url = _unquoted(given)
    return next(filter(None, (service.from_webhook(url) for service in SERVICES)), url)
