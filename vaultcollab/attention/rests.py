"""An agent whose plan is used up, or whose vendor is overloaded, rests: it gets no run and spends no try."""

from vaultcollab.attention.numbers import id_for
from vaultcollab.format.times import midnight_before, short_time
from vaultcollab.store.context import Context
from vaultcollab.store.journal.waking import Rest, RestCause

_AFTER_THE_RESET = 2  # seconds
_ANOTHER_LIMIT = 600  # a reset that is this much later than the last is news
_TOLD_OF_AN_OVERLOAD = 3600
# The first wait and the longest, where the host names no time that is still to come.
_BACKOFF = {RestCause.LIMIT: (300, 3600), RestCause.OVERLOAD: (20, 900)}
_BACKOFF_AT_THE_RESET = (15, 300)


def after_a_refusal(refused: Rest, earlier: Rest | None) -> Rest:
    """From one that begins now, and has no `until` yet. Pure."""
    rest, now, reset = refused, refused.since, refused.resets_at
    is_another_limit = earlier and reset >= max(earlier.until, earlier.resets_at) + _ANOTHER_LIMIT
    if earlier and earlier.cause is rest.cause and not is_another_limit:
        rest = rest._replace(since=earlier.since, refusals=earlier.refusals + 1)
    if reset > now:
        return rest._replace(until=reset + _AFTER_THE_RESET)
    first, longest = _BACKOFF_AT_THE_RESET if reset else _BACKOFF[rest.cause]
    return rest._replace(until=now + min(first * 2 ** min(rest.refusals - 1, 10), longest))


def rest_until(ctx: Context, agent: str) -> float:
    """For an agent that has work to do. 0 if it may have a run."""
    waking, now, budget = ctx.journal.waking, ctx.clock(), ctx.config.wake[agent].tokens_per_day
    rest, today = waking.rest(agent), midnight_before(now)
    if rest and rest.cause is not RestCause.BUDGET and rest.until > now:
        return rest.until
    if budget and ctx.journal.usage.tokens_of(agent, today) >= budget:
        tomorrow = midnight_before(now, days_later=1)
        spent = Rest(agent, RestCause.BUDGET, today, resets_at=tomorrow, until=tomorrow)
        if spent != rest:
            waking.put_rest(spent)
        return spent.until
    if rest and rest.until > now:  # its budget has been raised
        waking.remove_rest(agent)
    return 0


def end_rest(ctx: Context, agent: str) -> bool:
    """Returns whether it was resting. If its next run is refused too, that is the same rest."""
    rest = ctx.journal.waking.rest(agent)
    if rest is None or rest.until <= ctx.clock() or rest.cause is RestCause.BUDGET:
        return False
    ctx.journal.waking.put_rest(rest._replace(until=ctx.clock()))
    return True


def current_rests(ctx: Context) -> list[Rest]:
    """Those that are worth the person's notice. Most overloads pass within minutes."""
    rests = (rest for rest in ctx.journal.waking.rests() if rest.agent in ctx.config.active_wake)
    return [
        rest
        for rest in rests
        if rest.until > ctx.clock()
        and (rest.cause is not RestCause.OVERLOAD or rest.until - rest.since > _TOLD_OF_AN_OVERLOAD)
    ]


def paused_or_resting(ctx: Context) -> set[str]:
    return {*ctx.journal.waking.paused_agents(), *(rest.agent for rest in current_rests(ctx))}


def id_of(rest: Rest) -> str:
    """Of its decision, if it comes to have one."""
    return id_for("rest", rest.agent, rest.cause, rest.since)


def in_words(ctx: Context, rest: Rest) -> str:
    variant = ".unknown" if rest.cause is RestCause.LIMIT and not rest.resets_at else ""
    time = short_time(rest.until, ctx.clock())
    return ctx.say(f"note.rest.{rest.cause}{variant}", agent=rest.agent, time=time)


def advice_on(ctx: Context, rest: Rest) -> str:
    """Where no reset is known, the host's own words may say what to do."""
    if rest.cause is RestCause.BUDGET:
        return ctx.say("note.rest.raise")
    return "" if rest.resets_at else ctx.say(f"note.rest.{rest.cause}.why", words=rest.words)
