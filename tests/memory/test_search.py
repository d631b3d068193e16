import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.decisions import ask, submitted_task
from tests.support.home import A, B
from tests.support.tasks import finish, log_of, submit
from vaultcollab import UsageError
from vaultcollab.memory.search.indexing import with_the_index
from vaultcollab.memory.search.passages import passages_of
from vaultcollab.memory.search.query import parts_of
from vaultcollab.store.journal.search_index import SEARCH_FILE


def found(home, words):
    return [result.path for result in home.space.search(words).results]


def shelve(home, path, text):
    (file := home.vault / path).parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


@pytest.mark.parametrize(
    "words",
    [
        "外币",
        "币",
        "decimal",
        "ＤＥＣＩＭＡＬ",
        "外币Decimal",
        "为什么金额用 Decimal？",
        "rounded",
        "deci",
        "3f9a1c",
        "money",
    ],
)
def test_what_finds_a_note(home, words):
    text = "---\ntags: [money]\n---\n因为有外币，金额一律用Decimal。Rounding is in 3f9a1c2.\n"
    path = home.write("Exchange Log/a.md", text)
    home.write("Exchange Log/b.md", "外面的硬件为什么坏了")
    (result,) = home.call("search", words, "--as", A, "--json")["results"]
    assert result == {"path": path, "title": "a", "snippet": text.split("\n")[3]}


def test_text_between_two_rules_is_no_header(home):
    path = home.write("Exchange Log/a.md", "---\nA giraffe\n---\nand more")
    assert found(home, "giraffe") == [path]


def test_a_small_part_of_the_query_and_common_words_find_nothing(home):
    home.write("Exchange Log/a.md", "这个计算的结果 is in the file")
    assert [found(home, words) for words in ("量子计算机的工作原理", "the zebra", "？！")] == [[], [], []]


def test_all_the_words_outrank_one_of_them_repeated(home):
    home.write("Exchange Log/export.md", "export " * 30)
    both = home.write(
        "Exchange Log/b.md", "Some words. " * 40 + "The export needs a BOM. " + "More words. " * 40
    )
    first = home.space.search("export BOM").results[0]
    assert first.path == both and first.snippet.startswith("…The export needs a BOM.")


def test_a_task_is_one_result_and_so_is_a_decision(home):
    task, decision = submitted_task(home, "Export the ledger")
    home.space.answer(decision.number, "reject the ledger lacks its header")
    submit(home, f"{task.id}-retry1", "The ledger is in kopecks.")
    home.space.answer(ask(home, "Which currency?", options=[]).number, "Zloty, for the trip")
    assert len(found(home, "ledger")) == len(found(home, "zloty")) == len(found(home, "which currency")) == 1
    (result,) = home.space.search("kopecks").results
    assert (result.title, result.snippet) == ("Export the ledger", "The ledger is in kopecks.")
    assert found(home, "header") and found(home, task.id)[0].startswith(f"Task Queue/{task.id}")
    assert found(home, "vc1 lease machine") == []


def test_a_rejected_result_yields_to_the_retrys_or_says_what_it_is(talk):
    home = talk.home
    task = home.space.task_new("Book a hotel", "user", to=B)
    submit(home, task.id, "The Celestine, booking number KX-4471.")
    home.space.task_reject(task.id, "user", "too dear")
    submit(
        home,
        f"{task.id}-retry1",
        "A hostel that is cheaper by far and near the station, booking number PH-9.",
    )
    (result,) = home.space.search("hotel booking number").results
    assert result.title == "Book a hotel" and "PH-9" in result.snippet and "retry1" in result.path
    assert [each.title for each in home.space.search("Celestine").results] == ["Book a hotel (Failed)"]
    talk.turn()
    talk.say("search Celestine")
    assert "Its retry: Submitted\nAgent B: A hostel" in talk.say("1")


def test_a_log_shows_its_latest_words(home):
    task = home.space.task_new("Book a hotel", A, to=B)
    token = home.space.task_claim(task.id, B).token
    for text in ("The price is 900.", "Still looking. " * 20, "The price is 600."):
        home.space.task_log(task.id, token, text)
    assert "600" in home.space.search("price").results[0].snippet


def test_it_follows_edits_moves_and_deletions(home):
    path = home.write("Task Queue/Old name.md", "apples")
    submit(home, "Old name", "plums")
    assert found(home, "apples") == [path]
    home.write(path, "# New title\n\npears")
    assert (found(home, "apples"), found(home, "pears")) == ([], [path])
    assert home.space.search("plums").results[0].title == "New title"
    note = home.write("Exchange Log/a.md", "quinces")
    assert found(home, "quinces") == [note]
    (home.root / note).rename(home.root / "Exchange Log/b.md")
    assert found(home, "quinces") == ["Exchange Log/b.md"]
    (home.root / "Exchange Log/b.md").unlink()
    assert found(home, "quinces") == []


@pytest.mark.parametrize("loss", ["deleted", "garbage", "damaged", "journal"])
def test_a_lost_index_is_rebuilt(home, loss):
    gone, kept = (home.write(f"Exchange Log/{name}.md", f"外币 {name} " * 500) for name in "ab")
    assert len(found(home, "外币")) == 2
    (home.root / gone).unlink()
    file = home.ctx.state / SEARCH_FILE
    if loss == "journal":
        home.lose_journal()
    elif loss == "deleted":
        file.unlink()
    else:
        data = file.read_bytes()
        file.write_bytes(data[: 8192 * (loss == "damaged")].ljust(len(data), b"x"))
    assert found(home, "外币") == [kept]


@pytest.mark.parametrize(
    "words", ['"', "a* OR", "NEAR(x y)", "title:x", "-x ^y", "'; DROP TABLE terms;--", "\0\ud800"]
)
def test_a_query_is_text(home, words):
    path = home.write("Exchange Log/a.md", "The shelf")
    named = home.write("Exchange Log/b.md", "Drop the table of terms near x or y, by its title.")
    assert set(found(home, words)) <= {named, *found(home, "a or")}
    assert found(home, f'shelf" AND {words[:1]}') == [path]


@given(st.text(max_size=60))
def test_no_term_holds_a_sign(query):
    assert all(
        term.text.isalnum() or not term.text.isascii() for part in parts_of(query) for term in part.terms
    )


@given(
    st.lists(st.sampled_from(["字" * 700, "word " * 200, "\n", "\n## A\n", "\n| a | b |", "。"]), max_size=40)
)
def test_passages_lose_nothing(pieces):
    text = "".join(pieces)
    assert "".join(passages_of(text)).rstrip() == text.rstrip()


def test_an_empty_or_endless_query_is_refused(home):
    assert "WORDS" in home.call("search", status=2) and "500" in home.call("search", "x" * 501, status=2)


def test_the_credentials_are_never_found_wherever_they_are(home):
    text = "# Keys\n\nmailbox: hunter2-Xk93mq\nrouter: Zq81-kkpwm3\nlocker is by the door\n"
    home.write("Credentials.md", text)
    home.write("Exchange Log/copy.md", text)
    shelve(home, "Shelf/Credentials.md", "locker")
    shelve(home, "Shelf/backup.md", text)
    home.configure(library=["Shelf"])
    assert found(home, "locker") == found(home, "hunter2") == []
    for name in ("Shelf/backup.md", "Shelf/Credentials.md"):
        home.call("read", name, "--as", A, status=2)
    shelve(home, "Shelf/wifi.md", "The router takes Zq81-kkpwm3 today.")
    assert home.space.search("router").results[0].snippet == "The router takes ••• today."
    assert b"kkpwm3" not in home.stored() and b"locker" not in home.stored()


def test_a_secret_is_masked_far_below_its_label_and_cannot_be_tested_for(home):
    rows = "".join(f"| site{number} | Pw{number}xK9mQ2 |\n" for number in range(300))
    home.write("Exchange Log/a.md", f"| Site | Password |\n|---|---|\n{rows}")
    (result,) = home.space.search("site280").results
    assert "site280" in result.snippet and "xK9mQ2" not in result.snippet
    assert found(home, "Pw280xK9mQ2") == found(home, "pw280") == []


def test_the_library_is_searched_and_read_and_the_rest_is_closed(home):
    path = shelve(home, "资料/钱/汇率.md", "外币按中间价折算。".encode("gbk"))
    shelve(home, "日记/今天.md", "外币")
    own = home.write("Plans.md", "明年再做外币")
    assert found(home, "外币") == [own]
    home.configure(library=["资料"])
    assert set(found(home, "外币")) == {own, path}
    for name in (path, "[[汇率]]", "资料\\钱\\汇率", home.vault / path):
        assert "中间价" in home.call("read", name, "--as", A, "--ack")
    assert (home.vault / path).read_bytes() == "外币按中间价折算。".encode("gbk")
    for name in (
        "日记/今天.md",
        "今天",
        "../日记/今天.md",
        "资料/../日记/今天.md",
        home.vault / "日记/今天.md",
    ):
        assert "`library`" in home.call("read", name, "--as", A, status=2)
    shelve(home, path, "日元按中间价折算。".encode("gbk"))
    assert found(home, "日元") == [path]
    home.configure(library=[])
    assert found(home, "日元") == []


def test_a_wrong_library_is_refused_by_name(home):
    home.configure(library=["资料"])
    assert "资料" in home.call("search", "x", status=2)
    assert ("资料", "library_missing") in home.problems()
    assert home.told() == []
    for name in ("../outside", str(home.folder)):
        with pytest.raises(UsageError, match="outside the vault") as refusal:
            home.configure(library=[name])
        assert name in str(refusal.value)


def test_the_librarys_folders_may_be_listed_with_any_comma(home):
    paths = {shelve(home, f"{folder}/a.md", "外币") for folder in ("资料", "书", "茶，酒")}
    with home.ctx.config.file.open("a", encoding="utf-8") as file:
        file.write('\nlibrary: [资料，书, "茶，酒"]\n')
    assert {each["path"] for each in home.call("search", "外币", "--json")["results"]} == paths


def test_the_phone_searches_and_a_number_shows_a_result(team):
    talk, home = team.talk, team.home
    finish(home, home.space.task_new("外币支持", A, to=B, body="金额改用 Decimal").id)
    shelve(home, "资料/汇率.md", "---\nkind: note\n---\n外币按中间价折算。\n\n" + "细节。" * 100 + "结尾")
    home.configure(library=["资料"])
    talk.turn()
    reply = talk.say("找 外币")
    assert "1 外币支持 · Task queue" in reply and "2 汇率 · 资料\n外币按中间价折算。" in reply
    assert talk.say("2").endswith("结尾")
    assert "Decimal" in talk.say("看 1")
    assert "外币支持" in talk.say("找外币")
    assert "Nothing was found" in talk.say("search zebra")
    for words in ("找一下登录页的毛病", "find the bug in the login", "找 Agent B 看看外币"):
        assert "Found" not in talk.say(words)
    assert len(home.unread(A) + home.unread(B)) >= 3
    talk.configure(excerpts=False)
    assert "中间价" not in talk.say("找 外币") + talk.say("2")


def test_the_watcher_builds_the_index_and_an_append_adds_only_its_own_passage(home):
    task = home.space.task_new("Long", A, to=B)
    token = home.space.task_claim(task.id, B).token
    home.space.task_log(task.id, token, "A line of the log.\n" * 2000)
    home.told()

    def ids():
        return set(with_the_index(home.ctx, lambda index: index.database.column("SELECT id FROM passages")))

    before = ids()
    home.space.task_log(task.id, token, "Zebras")
    assert found(home, "zebra") == [log_of(task)]
    assert len(before) > 1 and len(ids() - before) <= 1
