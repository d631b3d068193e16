"""Picking up a changed configuration, and keeping the old one if the new one is wrong."""

import logging

from vaultcollab.errors import VaultcollabError
from vaultcollab.format.config.load import load_config
from vaultcollab.format.text import one_line
from vaultcollab.store.context import Context
from vaultcollab.store.vault.files import stamp_of

logger = logging.getLogger(__name__)


class Reloader:
    def __init__(self, ctx: Context) -> None:
        self.ctx = ctx
        self._seen = stamp_of(ctx.config.file)
        self._loaded: str | None = ""  # it may have changed since `ctx` was made

    def reload(self) -> bool:
        """True if `ctx` is new, or an alert was raised."""
        ctx = self.ctx
        previous, self._seen = self._seen, stamp_of(ctx.config.file)
        # A stamp must be seen twice, as an editor may be in mid-save.
        if self._seen != previous or self._seen == self._loaded:
            return False
        self._loaded = self._seen
        try:
            config = load_config(ctx.config.file)
            if config == ctx.config:
                return False
            self.ctx = Context(config, ctx.state_root, ctx.clock)
        except VaultcollabError as error:
            error.language = ctx.config.language
            logger.warning("%s", ctx.say("cli.watch.kept_config", reason=error.message))
            ctx.alert("config", reason=one_line(error.message, 300))
            return True
        ctx.journal.database.close()
        logger.info("%s", self.ctx.say("cli.watch.reloaded"))
        return True
