"""WeChat's limits for a service that only sends, and passes its messages on to a ClawBot."""

import re

from vaultcollab.phone.services.wechat.escaping import WECHAT
from vaultcollab.phone.transport.connector import Limits


def limits_if_relayed(url: str, relay: Limits) -> Limits | None:
    """Several relays offer this route."""
    if not re.search(r"[?&](channel|mode)=[^&]*clawbot", url, re.IGNORECASE):
        return None
    return relay._replace(
        name="WeChat ClawBot", size=3800, measure=len, per_day=10, escaping=WECHAT, counts_refusals=False
    )
