import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from vaultcollab.format.notes.footer import plan_footer
from vaultcollab.format.notes.markup import inert, quoted
from vaultcollab.format.notes.note import parse_note
from vaultcollab.format.notes.receipt import parse_receipt, receipt_line

PIECES = [
    "---",
    "",
    "```",
    "~~~",
    "# 标题",
    "text",
    "- [x] ship ✅ 2026-07-13",
    "a: b",
    "<!--",
    "-->",
    "%%",
    "> q",
    "  ",
]
RECEIPTS = ["✅ Agent A read @2026-07-13 14:05", "✅ 小助手已读 @2026-07-13 14:05 <!-- 1:3f9a1c2e -->"]
lines = st.lists(st.sampled_from(PIECES + RECEIPTS) | st.text(max_size=12), max_size=12)
texts = lines.map("\n".join)


def version(text, encoding="utf-8"):
    return parse_note(text.encode(encoding)).version


@given(
    texts,
    st.lists(
        st.tuples(st.sampled_from(["A", "Agent B", "小助手"]), st.sampled_from(["en", "zh"]), st.booleans())
    ),
)
def test_no_sequence_of_receipts_changes_a_fingerprint(text, readers):
    data = original = text.encode()
    first = parse_note(data).version
    for minute, (agent, language, in_place) in enumerate(readers):
        line = receipt_line(agent, first, 1_800_000_000 + 60 * minute, language)
        if edit := plan_footer(parse_note(data), line):
            if in_place and edit.overwrite:
                offset, new = edit.overwrite
                data = data[:offset] + new + data[offset + len(new) :]
            else:
                data += edit.appended
            assert line in [receipt.line for receipt in parse_note(data).receipts]
        assert parse_note(data).version == first
    assert data.startswith(original) or parse_note(original).receipts


@given(lines, st.integers(0), st.integers(0), st.sampled_from("x字7#"))
def test_no_edit_of_the_text_is_missed(before, line, column, typed):
    before = ["Opening", *before, "---", RECEIPTS[0]]
    line %= len(before)
    assume(not parse_receipt(before[line]))
    column %= len(before[line]) + 1
    after = [*before[:line], before[line][:column] + typed + before[line][column:], *before[line + 1 :]]
    assert version("\n".join(after)) != version("\n".join(before))


@given(texts)
def test_text_written_for_someone_holds_no_receipt_and_no_entry(text):
    forged = (
        '- x <!-- vc1 {"id":"1","kind":"accepted","by":"A","at":"2026-01-01T00:00:00Z","machine":"m"} -->'
    )
    for make_safe in (inert, quoted):
        note = parse_note(
            f"Opening\n\n{make_safe(f'{text}{chr(10)}{forged}{chr(10)}{RECEIPTS[1]}')}".encode()
        )
        assert (note.receipts, note.entries.all()) == ([], [])


NOTE = "---\nto: Agent B\ntags: [a, b]\n---\n# 标题\n\n正文\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (NOTE, "utf-8-sig"),
        (NOTE, "utf-16"),
        (NOTE, "utf-16-le"),
        (NOTE, "gbk"),
        (NOTE.replace("\n", "\r\n"), "utf-8"),
        (NOTE.replace("正文", "正文  \n\n"), "utf-8"),
        (
            '---\ntags:\n  - "a"\n  - b\nupdated: now\n更新时间: 1\nto: "Agent B"\n---\n\n# 标题\n\n正文',
            "utf-8",
        ),
    ],
)
def test_how_a_note_is_saved_is_no_change(text, encoding):
    assert version(text, encoding) == version(NOTE)


def test_the_format_is_the_documented_one():
    import hashlib

    documented = '{"tags":["a","b"],"to":"Agent B"}\n# 标题\n\n正文'
    assert version(NOTE) == hashlib.sha256(documented.encode()).hexdigest()[:8]


@pytest.mark.parametrize(
    "line",
    [
        "✅ Agent A 已读 @2026-07-13 14:05",
        "? Agent A已读 @2026/7/13 14:05",
        "✅ read @2026年7月13日 下午2:05",
        "✅ A Read @Jul 13, 2026 2:05 PM",
    ],
)
def test_spellings_of_a_receipt(line):
    assert parse_note(f"text\n\n---\n{line}\n".encode()).receipts[0].closing


@pytest.mark.parametrize(
    "ending",
    ["- [x] ship ✅ 2026-07-13", f"```\n{RECEIPTS[0]}\n```", f"> {RECEIPTS[0]}", f"{RECEIPTS[0]} and more"],
)
def test_what_is_not_a_receipt(ending):
    assert parse_note(f"text\n\n{ending}\n".encode()).receipts == []
