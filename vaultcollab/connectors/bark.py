"""Bark, for iPhones."""

from vaultcollab.connectors.base import Limits, Result, in_utf8
from vaultcollab.connectors.service import KEY, Fields, RepliesInJson, Volume, by_code


class Bark(RepliesInJson):
    schemes = ("bark", "barks")
    webhooks = ((rf"api\.day\.app/{KEY}", r"barks://api.day.app/\1"),)
    limits = Limits("Bark", 2600, in_utf8, live="")  # the rest of 4,096 is for the link and the envelope
    volume = Volume("level", loud="timeSensitive", quiet="passive")

    def attach_link(self, plugin: object, headers: dict[str, str], link: str) -> None:
        vars(plugin)["click"] = link or None

    def read(self, reply: Fields) -> Result:
        if reply.get("code") == 400 and "device" in str(reply.get("message")).lower():
            return Result.MISCONFIGURED
        return by_code(reply.get("code"), accepted=(200,))
