import time
from datetime import datetime

import pytest

from vaultcollab.agents.hosts.refusals import is_too_long, refusal_at_the_end, refusal_in
from vaultcollab.attention.rests import after_a_refusal
from vaultcollab.processes.environment import allowed_environment
from vaultcollab.store.journal.waking import Rest, RestCause

NOW = datetime(2027, 4, 6, 10, 0).timestamp()  # a Tuesday, in this machine's zone
HOUR = 3600


def here(*moment):
    return datetime(2027, *moment).timestamp()


def after(moment):
    """The next time that it is so in UTC."""
    return moment + 86400 * -((moment - NOW + 600) // 86400)


def at(text):
    return datetime.fromisoformat(text).timestamp()


@pytest.mark.parametrize(
    ("error", "reset"),
    [
        ("You've hit your limit · resets 3pm", here(4, 6, 15)),
        ("You've hit your limit · resets 3am", here(4, 7, 3)),
        ("You're out of extra usage · resets Apr 10, 7pm", here(4, 10, 19)),
        ("You've hit your weekly limit · resets Apr 10 at 7pm", here(4, 10, 19)),
        ("Weekly limit reached ∙ resets Mon 9am", here(4, 12, 9)),
        ("You've hit your 5-hour limit · resets 9:58pm (UTC)", after(at("2027-04-06T21:58:50Z"))),
        ("Claude usage limit reached. Your limit will reset at 3pm.", here(4, 6, 15)),
        (f"Claude AI usage limit reached|{NOW + HOUR:.0f}", NOW + HOUR),
        ("You’ve hit your usage limit. Upgrade to Pro, or try again at 3:45 PM.", here(4, 6, 15, 45, 50)),
        ("You've hit your usage limit. Try again at Apr 9th, 2027 3:45\u202fPM.", here(4, 9, 15, 45, 50)),
        ("You've hit your usage limit. Try again in 2 days 3 hours 5 minutes.", NOW + 51 * HOUR + 300),
        (
            "You have exhausted your capacity on this model. Your quota will reset after 8h45m15s.",
            NOW + 31515,
        ),
        ("You exceeded your current quota. Please retry in 26.5s.", NOW + 26.5),
        ("Quota exhausted: The quota will reset at 04-08 05:59:00 UTC.", at("2027-04-08T05:59:00Z")),
        ("Usage limit reached. It will reset at 2027-04-08 16:20:12 +0800 CST", at("2027-04-08T08:20:12Z")),
        ("Usage limit reached. It will reset in 3 hours 20 minutes.", NOW + 12000),
        ("429 已达到 5 小时的使用上限。您的限额将在 2027-04-08 16:20:12 重置。", at("2027-04-08T08:20:12Z")),
        ("额度已用完，请 2 小时 30 分钟后再试", NOW + 9000),
        ("Rate-limited — ready in ~5 min. Please wait a moment.", NOW + 300),
        ("Disabled after a provider auth/billing failure. Retry after about 10 minutes.", NOW + 600),
        ("You've hit your usage limit. Try again later.", 0),
        ("You have exhausted your daily quota on this model.", 0),
        ("API Error: Request rejected (429) · This request would exceed your account's rate limit.", 0),
        ("Your workspace is out of credits.", 0),
        ("Credit balance is too low", 0),
        ("Claude AI usage limit reached|1", 0),
        ("You've hit your usage limit. Try again at Jan 5th, 9999 3:45 PM.", 0),
        ("You've hit your usage limit. Try again at Jan 5th, 2020 3:45 PM.", 0),
        ("You've hit your limit · resets 25:61", 0),
        ("You've hit your limit · resets Feb 30, 7pm", 0),
        ("You've hit your limit · resets 3pm (Mars/Olympus)", 0),
        ("You have exhausted your capacity. Your quota will reset after 999999h.", 0),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_a_limit_and_its_reset(error, reset):
    refusal = refusal_in(error, NOW)
    assert (refusal.cause, refusal.resets_at) == (RestCause.LIMIT, reset)


def test_a_reset_in_another_zone():
    refusal = refusal_in("You've hit your limit · resets 4:20pm (Asia/Tbilisi)", NOW)
    assert refusal.resets_at == after(at("2027-04-06T12:20:50Z"))


def test_a_reset_in_the_new_year():
    now = datetime(2026, 12, 31, 20).timestamp()
    assert refusal_in("You've hit your limit · resets Jan 2, 7pm", now).resets_at == here(1, 2, 19)


@pytest.mark.parametrize(
    "error",
    [
        "529 API Error: Repeated 529 Overloaded errors.",
        "429 API Error: Server is temporarily limiting requests (not your usage limit)",
        "Selected model is at capacity. Please try a different model.",
        "exceeded retry limit, last status: 429 Too Many Requests",
        "[API Error: No capacity available for model gemini-3-pro on the server]",
        "The AI service is temporarily overloaded.",
    ],
)
def test_an_overload(error):
    assert refusal_in(error, NOW).cause is RestCause.OVERLOAD


@pytest.mark.parametrize(
    "error",
    [
        "Invalid API key · Please run /login",
        "OSError: [Errno 122] Disk quota exceeded",
        'File "export.py", line 429, in main',
        "Reconnecting... 1/5",
        "Prompt is too long",
    ],
)
def test_no_refusal(error):
    assert refusal_in(error, NOW) is None
    assert is_too_long(error) == error.startswith("Prompt")


LIMIT = "You've hit your limit · resets 3pm"


@pytest.mark.parametrize(
    ("output", "errors", "is_one"),
    [
        (f"Reading the card.\n{LIMIT}\n", "", True),
        ("API Error: 429 rate_limit_error", "", True),
        ("", f"[2027-04-06T10:00:00] ERROR: {LIMIT}\ntokens used\n1,200", True),
        (f"{LIMIT}\nIs what it says.\nI have changed that.\nDone.", "", False),
        (f'The page now says "{LIMIT}".', "", False),
        ("I added a rate limit; too many requests now get 429.", "", False),
        ("", LIMIT + "\nmore" * 30, False),
    ],
    ids=range(7),
)
def test_plain_output_counts_only_in_its_last_lines_and_not_as_prose(output, errors, is_one):
    assert bool(refusal_at_the_end(output, errors, NOW)) == is_one


def waits(cause, count, resets_at=0):
    rest, now = None, NOW
    for _ in range(count):
        rest = after_a_refusal(Rest("B", cause, now, resets_at), rest)
        assert rest.since == NOW  # so the person hears of it once
        yield rest.until - now
        now = rest.until


def test_without_a_reset_to_come_it_backs_off():
    assert list(waits(RestCause.LIMIT, 6)) == [300, 600, 1200, 2400, HOUR, HOUR]
    assert list(waits(RestCause.OVERLOAD, 8)) == [20, 40, 80, 160, 320, 640, 900, 900]
    assert list(waits(RestCause.LIMIT, 2, resets_at=NOW - 5)) == [15, 30]


def test_a_later_reset_is_another_rest():
    first = after_a_refusal(Rest("B", RestCause.LIMIT, now := time.time(), now + HOUR), None)
    weekly = after_a_refusal(Rest("B", RestCause.LIMIT, first.until, now + 90 * HOUR), first)
    assert weekly.since == first.until


def test_a_run_shares_the_watchers_zone():
    assert allowed_environment({"TZ": "Asia/Shanghai"}, ())["TZ"] == "Asia/Shanghai"
