import random
import re
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.home import A
from tests.support.needs import UNDER_WINE, scaled
from tests.support.services import SERVICES, ServerChan, WeCom
from vaultcollab.format.config.model import TARGETS
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.phone.services.pushes import limits_of
from vaultcollab.phone.wording.message import compose
from vaultcollab.store.journal.decisions import Cause
from vaultcollab.store.journal.event_details import Asked, ChangeKind, FileChange, NewEntry
from vaultcollab.store.journal.events import EventRow
from vaultcollab.store.journal.outbox import Detail

NOTE = "Exchange Log/note.md"


def accounted_for(messages):
    """A message counts its changes in its title, or else leads with one and counts the rest by target."""

    def changes_in(message):
        if counted := re.match(r"(?:#\d+ )*(\d+) (changes|项更新)", message):
            return int(counted[1])
        return 1 + sum(map(int, re.findall(r"Exchange log \\?\((\d+)", message)))

    return sum(map(changes_in, messages))


def test_500_long_chinese_titles_reach_wecom_in_one_message_that_fits(home, serve):
    (wecom,) = serve(WeCom)
    for number in range(count := scaled(500)):
        home.write(f"Exchange Log/{number}{'很长的中文标题' * 8}.md", f"第 {number} 篇的内容" * 30)
    home.space.watch(once=True)
    assert not wecom.refusals and len(wecom.messages) == 1 and accounted_for(wecom.messages) == count
    named, counted = wecom.messages[0].count("•"), int(re.search(r"and (\d+) more", wecom.messages[0])[1])
    assert named > 5 and named + counted == count


@pytest.mark.slow
def test_a_day_of_300_changes_stays_inside_every_quota(home, serve, turn):
    mocks = serve(*SERVICES)
    chance, started = random.Random(7), home.clock()
    moments = sorted(chance.uniform(0, 14 * 3600) for _ in range(scaled(250))) + [
        14 * 3600 + n for n in range(scaled(50))
    ]
    for number, moment in enumerate(moments):
        path = home.write(
            f"Exchange Log/{number}.md", f"---\nto: {'user' if number % 40 == 39 else 'all'}\n---\n{number}"
        )
        if number % 100 == 0:
            home.reopen()
        turn(started + moment - home.clock(), only=[path])
    for _ in range(26):
        turn(3600)
    reminders = sum(event.detail["again"] for event in home.events("decision"))
    for mock in mocks:
        assert (mock.refusals, accounted_for(mock.messages)) == ([], len(moments) + reminders), type(mock)
    if not UNDER_WINE:  # whose day is too short to hold a question
        serverchan = mocks[SERVICES.index(ServerChan)]
        assert any(4 * 3600 < at - started < 15 * 3600 for at in serverchan.accepted)


def test_half_of_a_quota_goes_at_once_and_the_rest_is_spread_over_the_day(home, turn, phone):
    home.configure(channels={"phone": {"url": phone.url, "per_day": 10}})
    hours_with_a_push = []
    for hour in range(23):
        home.write(f"Exchange Log/{hour}.md", str(hour))
        before = len(phone.messages)
        turn(3600)
        if len(phone.messages) > before:
            hours_with_a_push.append(hour)
    assert hours_with_a_push == [0, 1, 2, 3, 4, 11, 18]


def test_some_quota_is_kept_back_for_what_is_urgent(home, serve, turn):
    (serverchan,) = serve(ServerChan)
    for number in range(20):
        home.write(f"Exchange Log/{number}.md", str(number))
        turn(60)
    assert len(serverchan.messages) == 2
    home.space.post("May I deploy?", A, to="user")
    turn()
    assert "May I deploy?" in serverchan.messages[2] and accounted_for(serverchan.messages) == 21


def test_cooldown_folds_typing_into_one_later_push(home, turn, phone):
    home.configure(channels={"phone": phone.url})
    for number in range(6):
        home.append(NOTE, f"sentence {number}\n\n")
        turn(5)
    assert len(phone.messages) == 1
    turn(60)
    assert phone.messages[1].count("sentence") == 5 and len(phone.messages) == 2
    home.append(NOTE, "last words\n")
    turn()
    (home.root / NOTE).unlink()
    turn()
    assert 0 < phone.messages[2].index("Edited") < phone.messages[2].index("Deleted")


def test_quiet_hours_and_a_choice_of_targets(home, turn, phone):
    hour = time.localtime(home.clock()).tm_hour
    quiet = f"{(hour - 1) % 24}:00-{(hour + 2) % 24}:00"
    home.configure(channels={"phone": {"url": phone.url, "quiet_hours": quiet, "targets": ["queue"]}})
    home.write(NOTE, "chatter")
    home.write("Task Queue/work.md", "work")
    turn()
    assert phone.messages == []
    turn(3 * 3600)
    assert [message.split("\n")[0] for message in phone.messages] == ["New task: work"]


texts = st.text("字😀<@a\n&*", max_size=600)
events = st.builds(
    EventRow,
    st.just(0),
    st.sampled_from(
        [
            FileChange(ChangeKind.NEW),
            FileChange(ChangeKind.EDITED),
            NewEntry(EntryKind.SUBMITTED),
            NewEntry(EntryKind.CLAIMED),
            Asked("id", 412, Cause.NOTE, "", ["很长的选项" * 20] * 20),
            NewEntry(EntryKind("some-later-kind")),
        ]
    ),
    texts,
    st.sampled_from(TARGETS),
    texts,
    actor=st.just(A),
    trace=st.just(""),
    urgent=st.booleans(),
    excerpt=texts,
)


def test_every_message_fits(home):
    @given(
        st.lists(events, min_size=1, max_size=30),
        st.sampled_from(["wecombot", "ntfy", "schan", "tgram"]),
        st.integers(300, 2048),
    )
    def check(batch, scheme, size):
        service = limits_of(f"{scheme}://key")._replace(size=size)
        title, body, *_ = compose(batch, home.ctx.config, service, Detail.EXCERPTS)
        assert (
            title and body and len(title) <= service.title_length and service.cost(f"{title}\n{body}") <= size
        )

    check()
