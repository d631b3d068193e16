"""The verbs of the vault's memory."""

from __future__ import annotations

from typing import TYPE_CHECKING

from vaultcollab.interface.space.base import Duration, OpenSpace, moment_of, verb

if TYPE_CHECKING:
    from vaultcollab.memory.report import WorkReport
    from vaultcollab.memory.rules import Rules
    from vaultcollab.memory.search.results import Results

RESULTS = 10


class MemoryVerbs(OpenSpace):
    @verb
    def search(self, words: str, agent: str | None = None, *, limit: int = RESULTS) -> Results:
        """In the space and the library, the best first. Every agent finds the same."""
        from vaultcollab.memory.search.results import search

        if agent:
            self._ctx.agent(agent)
        return search(self._current(), words, limit)

    @verb
    def rules(self) -> Rules:
        """The shared rules, as a new conversation is given them."""
        from vaultcollab.memory.rules import list_rules

        return list_rules(self._current())

    @verb
    def report(self, *, since: Duration | None = None) -> WorkReport:
        """`since` is an age such as `7d`, or a date. Default: 24 hours."""
        from vaultcollab.memory.report import DAY, report_since

        moment = moment_of(DAY if since is None else since, self._ctx.clock(), "since")
        return report_since(self._after_a_pass(), moment)

    @property
    def has_a_daily_report(self) -> bool:
        return self._ctx.config.report_at is not None

    @verb
    def set_daily_report(self, time: str) -> None:
        """`report_at` in the configuration."""
        from vaultcollab.store.config_file import edit_config, spelt_key

        edit_config(
            self._ctx.config.file, lambda config: config.update({spelt_key(config, "report_at"): time})
        )
        self._reconfigured(None)
