"""Names of agents, of files and of threads."""

import re
import unicodedata
from collections.abc import Iterable

from vaultcollab.format.patterns import regex

USER = "user"
NAMES_OF_THE_PERSON = frozenset({USER, "用户", "用戶"})
NAMES_OF_EVERYONE = frozenset({"all", "everyone", "所有人", "全体", "全體", "大家"})
NO_PROJECT = "none"
NAMES_OF_NO_PROJECT = frozenset({NO_PROJECT, "无", "無", "没有", "沒有", "都不是", "neither"})


def comparable(name: str) -> str:
    """The form in which two spellings of one name are equal."""
    return re.sub(r"[\s_\-@\[\]]", "", unicodedata.normalize("NFKC", name)).casefold()


def match_name(name: str, agents: Iterable[str]) -> str | None:
    """The configured spelling of an agent's name, or `USER`."""
    wanted = comparable(name)
    if wanted in NAMES_OF_THE_PERSON:
        return USER
    return next((agent for agent in agents if comparable(agent) == wanted), None)


def means_everyone(name: str) -> bool:
    return comparable(name) in (*NAMES_OF_EVERYONE, "*")


def any_name(names: Iterable[str]) -> str:
    """A pattern for any spelling of them, to be matched in any case."""
    return "|".join(
        r"[ \u00a0\u3000_\-]?".join(map(re.escape, name))
        + ("(?![-_]?[a-z0-9])" if name[-1].isascii() else "")
        for name in sorted(set(map(comparable, names)), key=len, reverse=True)
    )


def mention_pattern(agents: Iterable[str]) -> re.Pattern[str]:
    """`@name` as a word of its own, and not within an address, a package's name or a file's."""
    name = f"(?:{any_name({*agents, *NAMES_OF_THE_PERSON})})"
    before = rf"(?<![a-z0-9].)(?:(?<!\[\[.)|(?={name}\]\]))"
    # Chinese has no spaces, so `@Codex看下需求.md` is a call where it opens a line, and else a file.
    stem = r"(?:[^\Wa-z]|-){0,30}+"
    no_file = rf"(?:(?<![^\n].)|(?!{name}{stem}\.[a-z]))(?!{name}{stem}/{stem}\.[a-z])"
    after = rf"(?!\.[a-z]|[/\\](?!{name})[a-z0-9*]|@\w++\.[a-z]|:[\w-]++=)"
    # The sign comes first, as a search that begins with a look behind is many times slower.
    return regex(rf"[@＠](?i:{before}{no_file}({name}){after})")


def signature_pattern(agents: Iterable[str]) -> re.Pattern[str]:
    """A line that an agent's name opens as a label, or closes. One of the groups is the name."""
    name, bullet = f"({any_name(agents)})", r"(?:[-*+] |\d+[.)] )?"
    before = r"(?:p\.?s\b|note\b|from\b|by\b|[\d_]|[^\w@＠])*+"
    after = r"[*_\]】)）]*+\s*+(?:[(（][^)）]*+[)）]|补充|回复|说|注)?[*_]*+"
    forms = (
        rf"^{before}{name}{after}[:：]",
        rf"^{bullet}(?:#{{1,6}} |\*\*|__|[\[【]){name}",
        rf"(?:[—–~]|--|\S -)\s*+[*_]*+{name}[*_.。\s]*+$",
        rf"[(（]{name}[)）][.。]?$",
    )
    return re.compile("|".join(forms), re.IGNORECASE)


def is_unnamed(name: str) -> bool:
    """As Obsidian calls a note that it has just made."""
    return re.fullmatch(r"(Untitled|未命名)( \d+)?", name) is not None


def nfc(path: str) -> str:
    return unicodedata.normalize("NFC", path)


def safe_file_name(title: str, limit: int = 40) -> str:
    """A name that is legal on every system and inside a wikilink."""
    name = re.sub(r'[\x00-\x1f\x7f<>:"/\\|?*#^\[\]%`~$\s]+', " ", nfc(title)).strip(". ")[:limit].strip(". ")
    reserved = re.fullmatch(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", name, re.IGNORECASE)
    return f"_{name}" if reserved else name


def new_trace() -> str:
    """A trace is the id that a thread's notes, entries, runs and pushes share."""
    import uuid

    return str(uuid.uuid4())


def as_trace(text: str) -> str:
    """Empty if it is none."""
    return text.lower() if re.fullmatch(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", text.lower()) else ""
