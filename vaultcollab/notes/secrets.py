"""Masking secrets in text that leaves a note."""

import re
from collections.abc import Iterable

MASK = "•••"
_KEY_NAME = "[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?"
_KEY_BLOCK = re.compile(rf"-----BEGIN {_KEY_NAME}-----[\s\S]*?(?:-----END {_KEY_NAME}-----|\Z)")
_KEY_END = re.compile(f"-----END {_KEY_NAME}-----")
_KEY_LINE = re.compile(r"[A-Za-z0-9+/=]*")
_SHAPES = re.compile(
    r"(?<![A-Za-z0-9])(?:"
    r"(?:sk|pk|rk)[-_][\w-]{16,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}|(?:hf|npm|tk)_\w{20,}"
    r"|xox[a-z]-[\w-]{10,}|(?:AKIA|ASIA|LTAI|AKID)[A-Za-z0-9]{12,}|AIza[\w-]{30,}|(?:SCT|sctp)\d+[Tt]\w{10,}"
    r"|vct[0-9a-f]{32}|AT_\w{20,}|SEC[0-9a-f]{32,}|eyJ[\w-]{12,}+(?:\.[\w-]*+){0,2}"
    r"|(?:bot)?\d{6,12}:[\w-]{30,}"
    r")"
    r"|^[ \t>]*+(?=\S{0,75}[a-z])(?=\S{0,75}[A-Z])(?=\S{0,75}\d)[A-Za-z0-9+/]{60,76}$",  # a line of a key
    re.ASCII | re.MULTILINE,
)
_NO_VARIABLE = r"(?!(?-i:\$\{?[A-Z][A-Z_]*+\}?)[\"']?(?!\S))"  # which only names a secret
_ON_A_COMMAND_LINE = re.compile(
    r"((?: --[a-z-]{0,20}(?:password|passwd|passphrase|token|secret|api-?key|access-key) +"
    r"| (?:-u|--user)[ =][\"']?[^\s:]{1,64}:"
    r"|sshpass -p ?|(?:mysql|mariadb)[^\n]{0,200}? -p|redis-cli[^\n]{0,200}? -a )[\"']?)"
    rf"{_NO_VARIABLE}(?!-)[!#-&(-~]{{4,}}"
)
_LABELLED = re.compile(
    r"((?:(?:password|passwd|pwd|secret|token|api[ _-]?key|access[ _-]?key|密码|口令|密钥|令牌)"
    r"[\"'*]{0,2} ?[:=：] ?[\"'`*]{0,2} ?|[?&]key=|bearer |/bot/v2/hook/))"
    rf"{_NO_VARIABLE}[!-~]{{6,}}"
    r"|(://[^\s/:@]{0,64}:)[^\s/@]+(?=@)",
    re.IGNORECASE,
)
_EXPRESSION = re.compile(r"[\w\"']++ ?[:=](?: [A-Za-z_.]++[,;)]*+| ?[A-Za-z_][\w.]*+[(\[].*)", re.ASCII)


def secret_values(credentials: str) -> set[str]:
    """The values in the credentials note that are long enough to be told from ordinary words."""
    credentials = re.sub(r"(?m)^#+ [A-Za-z ]+$", "", credentials)  # a heading of plain words
    words = re.findall(r"[!-~]{8,}", credentials)
    pieces = {piece for word in words for piece in (word, *re.split(r"[=:|,;/?&@`\"'<>()\[\]]", word))}
    values = {piece.strip("`*\"'<>()[],.;:|") for piece in pieces}
    # What follows a label may be a phrase, or not ASCII.
    labelled = re.findall(r"[:：=|][ \t`*\"']*+([^:：=|\n]{8,200})", credentials)
    phrases = {phrase for value in labelled if len(phrase := value.strip(" \t`*\"'")) >= 8}
    # Whole lines too, for a copy of the note whose values are too short to tell.
    phrases |= {line.strip(" \t-*>") for line in credentials.split("\n") if not line.startswith("#")}
    return {value for value in values | phrases if _looks_secret(value)}


def _looks_secret(value: str) -> bool:
    if len(value) < 8 or not any(map(str.isalnum, value)) or re.fullmatch(r"\d{4}-\d\d-\d\d[\d T]*", value):
        return False
    return len(value) >= 12 or not re.fullmatch(r"[A-Za-z][a-z -]*", value)


def mask_keys(text: str) -> str:
    """Only the whole text shows which of its lines lie inside a private key, so do this before any cut."""
    if "PRIVATE KEY" not in text:
        return text
    *before_ends, rest = _KEY_END.split(_KEY_BLOCK.sub(MASK, text))
    return "".join(map(_mask_last_lines, before_ends)) + rest


def _mask_last_lines(text: str) -> str:
    """Of a key whose first line was deleted."""
    lines = text.split("\n")
    while lines and _KEY_LINE.fullmatch(lines[-1].strip(" \t>")):
        lines.pop()
    return "\n".join([*lines, MASK])


def mask_tokens(text: str) -> str:
    """Only what can be nothing but a secret."""
    return _SHAPES.sub(MASK, mask_keys(text))


def mask(text: str, values: Iterable[str] = (), *, is_code: bool = False) -> str:
    """In source code, `password = name` and `password=call(…)` hold none."""
    text = mask_keys(text)
    for value in sorted((value for value in values if value in text), key=len, reverse=True):
        text = text.replace(value, MASK)
    text = _ON_A_COMMAND_LINE.sub(rf"\1{MASK}", _SHAPES.sub(MASK, text))

    def masked(match: re.Match[str]) -> str:
        return match[0] if is_code and _EXPRESSION.fullmatch(match[0]) else (match[1] or match[2]) + MASK

    return _LABELLED.sub(masked, text)
