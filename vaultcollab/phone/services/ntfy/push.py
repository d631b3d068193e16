"""ntfy, hosted or on a server of one's own."""

from vaultcollab.phone.transport.connector import Limits, in_utf16
from vaultcollab.phone.transport.escaping import UNCHANGED
from vaultcollab.phone.transport.push_service import KEY, Fields, RepliesInJson, Volume, by_code, dropped
from vaultcollab.store.journal.outbox import Result


class Ntfy(RepliesInJson):
    schemes = ("ntfy", "ntfys")
    webhooks = ((rf"ntfy\.sh/{KEY}", r"ntfys://ntfy.sh/\1"),)
    query = {"priority": "priority", "tags": "xtags", "email": "email"} | dropped("title", "message")
    # Beyond this size, apprise uploads the text as a file.
    limits = Limits("ntfy", 1200, in_utf16, escaping=UNCHANGED)
    text_format = "text"
    volume = Volume("priority", loud="high", quiet="low")

    def limits_for(self, url: str) -> Limits:
        place, _, query = url.partition("://")[2].partition("?")
        host, _, topic = place.rpartition("@")[2].partition("/")
        hosted = "mode=private" not in query and (host == "ntfy.sh" or "mode=cloud" in query or not topic)
        return self.limits._replace(per_day=250) if hosted else self.limits

    def attach_link(self, plugin: object, headers: dict[str, str], link: str) -> None:
        if link:
            headers["X-Click"] = link  # apprise would encode it twice

    def read(self, reply: Fields) -> Result:
        return Result.ACCEPTED if "id" in reply else by_code(reply.get("code"), out_of_quota=(42908,))
