"""Secrets that need no label: they look like one, or stand where a program expects one. Pure."""

import re
from collections.abc import Iterator
from string import ascii_lowercase

from vaultcollab.format.patterns import regex
from vaultcollab.format.secrets.looks import is_a_strong_password, is_hash, is_path, is_random
from vaultcollab.format.secrets.spans import Span

_SHORTEST = 16  # of a random word that is masked for its looks alone
_KEY_IN_HEX = (32, 48)  # digits. Commits and checksums have up to 12, 40 or 64

# Issuers mark their tokens, which tells even one that happens to look tame.
_MARKED = regex(
    r"(?<![A-Za-z0-9])("
    r"(?:sk|pk|rk)[-_](?=[\w-]{0,40}[A-Z\d]|\w{16})[\w-]{16,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}"
    r"|(?:hf|npm|tk|AT)_[A-Za-z0-9]{20,}|xox[a-z]-[\w-]{10,}|(?:AKIA|ASIA|LTAI|AKID)[A-Za-z0-9]{12,}|AIza[\w-]{30,}"
    r"|(?:SCT|sctp)\d++[Tt]\w{10,}|(?:vct|SEC)[0-9a-f]{32,}|eyJ[\w-]{12,}+(?:\.[\w-]*+){0,2}"
    r"|(?:bot)?\d{6,12}:[\w-]{30,})",
    re.ASCII,
)
_NO_VARIABLE = r"(?!\$\{?[A-Z][A-Z_]*+\}?[\"']?(?!\S)|[<{-])"  # which only names a secret
_PLACES = (
    # On a command line.
    r"(?:(?: -u| --user)[ =][\"']?(?!\d+:)[^\s:]{1,64}:|sshpass -p ?|redis-cli[^\n]{0,80}? -a "
    r"|(?:mysql|mariadb|7z|rar)[^\n]{0,80}? -p|(?: login|mongo)[^\n]{0,80}? -p |zip[^\n]{0,80}? -P )"
    rf"[\"']?{_NO_VARIABLE}([!#-&(-~]{{4,}})",
    # Piped into a program that asks for one.
    r"echo [\"']?([^\s\"'$]{4,200})[\"']? ?\| ?(?:sudo -S|chpasswd|[^\n]{0,80}?--password-stdin)",
    # Before the @ of an address, with a scheme or without.
    r"://[^\s/:@]{0,64}:(?!\$\{|[<{•])([^\s/]{1,200})@",
    r"(?<![\w/:])\w{1,32}[:/]([^\s/:]{4,64})@(?:tcp\(|\d{1,3}\.\d{1,3}\.\d{1,3}\.)",
    # After an account, as in root/… or ("root", "…").
    r"(?:(?<![\w/.-])(?:root|admin|sa)(?:/|[\"'], ?[\"'])|auth=\([\"']\w{1,32}[\"'], ?[\"'])"
    r"(?=[\w@#!$%^&*-]{0,40}\d)([\w@#!$%^&*-]{6,}+)(?![./])",
    # In an HTTP header.
    rf"(?i:authorization[\"']?[:=,：] ?[\"']?(?:basic|bearer|token|bot) +){_NO_VARIABLE}([\w.~+/=-]{{6,}})",
)
_IN_ITS_PLACE = regex("|".join(_PLACES), re.ASCII)
_ADDRESS = regex(r"://[!#-&*-;=?-Z_a-z~]++")
# An address that does something, as opposed to one that shows a page. Whoever knows it can use it.
_ENDPOINT = regex(r"hook|(?<![a-z])(?:api|bot|robot|send|push|ping|ntfy|notify|trigger|subscribe)(?![a-z])")
_RUN = regex(rf"[A-Za-z0-9+/_-]{{{_SHORTEST},}}+={{0,2}}")
_WORD = regex(r"[!#-&*-+\--;=?-Z\\^_a-z~]{8,}+")  # without quotes, brackets and commas
# An address, a variable, a format, an issue's number, or a regular expression.
_NO_PASSWORD = regex(r"[./\\:=]|^[$#@^&?][\w-]+$|^%|%[0-9A-F]{2}%|%20|^[\w-]+#\d+$|0-9|a-z")
_NAMED_HARMLESS = regex(
    r"(?:(?<![a-z])(?:id|md5|sha\d*|hash|checksum|digest|etag|commit|trace)|(?-i:I[dD])|哈希|校验值?|编号)(?:\W|[是为]){0,4}\Z",
    re.IGNORECASE,
)


def find(text: str) -> Iterator[Span]:
    for pattern in (_MARKED, _IN_ITS_PLACE):
        yield from (match.span(match.lastindex or 0) for match in pattern.finditer(text))
    position = 0
    for address in _ADDRESS.finditer(text):
        yield from _in_prose(text, position, address.start())
        yield from _in_an_address(text, address)
        position = address.end()
    yield from _in_prose(text, position, len(text))


def _in_prose(text: str, start: int, end: int) -> Iterator[Span]:
    for match in _WORD.finditer(text, start, end):
        word = match[0].lstrip("*").rstrip(".:;?*")
        if is_a_strong_password(word) and not _NO_PASSWORD.search(word):
            first = match.start() + match[0].index(word)
            yield first, first + len(word)
        elif len(word) >= _SHORTEST and not is_path(word.rstrip("!=").rpartition("=")[2]):
            yield from filter(None, (_secret_in(text, run) for run in _RUN.finditer(text, *match.span())))


def _secret_in(text: str, run: re.Match[str]) -> Span | None:
    """From its first random piece on, since a name may come before that, as in `acme_live_…`."""
    word, before = run[0], text[max(run.start() - 16, 0) : run.start()]
    if _NAMED_HARMLESS.search(before) or re.match(r"sha\d+-", word) or ascii_lowercase in word.lower():
        return None
    if is_hash(word):
        return run.span() if len(word) in _KEY_IN_HEX and not word.isdecimal() else None
    pieces = [piece for piece in re.finditer("[A-Za-z0-9]+", word) if not is_hash(piece[0])]
    in_full = [piece[0] for piece in pieces if len(piece[0]) > 4]  # not the scraps of `x86_64-pc-v2`
    if sum(map(len, in_full)) >= _SHORTEST - 3 and is_random(" ".join(in_full)):
        return run.span()
    long = (piece for piece in pieces if len(piece[0]) >= _SHORTEST and is_random(piece[0]))
    return next(((run.start() + piece.start(), run.end()) for piece in long), None)


def _in_an_address(text: str, address: re.Match[str]) -> Iterator[Span]:
    """The random part of a page's address is only its name."""
    is_for_the_web = text.endswith(("http", "https", "obsidian", "file"), 0, address.start())
    if is_for_the_web and not _ENDPOINT.search(address[0]):
        return
    for match in re.finditer(rf"[\w-]{{{_SHORTEST},}}+(?!\.[a-z])", address[0]):
        is_a_commit = len(match[0]) == 40 and is_hash(match[0])
        if not is_a_commit and (is_hash(match[0]) or is_random(match[0]) or "hooks" in address[0][:12]):
            yield address.start() + match.start(), address.start() + match.end()
