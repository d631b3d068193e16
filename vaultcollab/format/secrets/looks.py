"""What one word looks like: language, a hash, or something that was made to be hard to guess. Pure."""

import re
import string
from enum import IntEnum
from itertools import pairwise

from vaultcollab.format.patterns import regex

# The letters that commonly follow each letter: 97.5% of the pairs in the words of Python code, and pinyin's.
_FOLLOWERS = """a:bcdfgiklmnoprstuvwxy b:aceijlorsuy c:acehiklorstu d:adeilorsuy e:acdefgilmnpqrstvwxy
    f:aefilortu g:aehilnorsu h:aeiortu i:abcdefgklmnoprstuvxz j:eiou k:aeisu l:adefilostuy m:abeimopsu
    n:acdefgiklnopstuvy o:abcdefgiklmnoprstuvw p:aeiloprstuy q:iu r:acdefgiklmnorstuvy s:acehiklnopstuwy
    t:acdehiloprstuwy u:abcdefgilmnoprst v:aeio w:aehinoru x:aceiptu y:ainopstu z:aehiou"""
_LOWER_PAIRS = [row[0] + letter for row in _FOLLOWERS.split() for letter in row[2:]]
_NATURAL_PAIRS = frozenset(
    (
        *(spell(pair) for pair in _LOWER_PAIRS for spell in (str.lower, str.capitalize, str.upper)),
        *(first + second for first in string.digits for second in string.digits),
    )
)
_JUDGED = 200  # characters of a word
_MOST_NATURAL = 0.58  # Of its pairs. A random string has about 0.3, and a name in code over 0.7.

_HEX = regex(r"(?:0x)?(?:[0-9a-f]{7,}|[0-9A-F]{16,})|(?i:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})")
_PATH = regex(
    r"(?:~|\.\.?|[A-Za-z]:|\\)[/\\]|/[A-Za-z][a-z0-9_.-]*+(?:/|\Z)"
    r"|[\w./\\@+-]*\.(?:[a-z]{1,4}|[a-z]{1,3}[0-9]{1,2}|local|example)(?::\d+)*\Z"
)
_TECHNICAL = regex(
    r"(?i:sha|md|aes|rsa|[hre]s|sm|utf|base|oauth|argon|pbkdf|pkcs|ed|x|https?|tls|ipv|u?int|float|rfc|v)"
    r"-?\d{1,5}(?:[a-z]{0,2}|[_-][\w-]{1,10})"
    r"|[A-Za-z-]*\d+(?:\.\d+)+|\d{4}-\d\d-\d\d[\d.:TZ]*|\d+:\d\d[\d:]*"  # a version, a date or a time
    r"|\d{1,4}-[a-z]{1,10}|\d{1,4}[a-z]{1,2}|#[\dA-Fa-f]+"  # an amount, an issue or a colour
)
_SIGNS = frozenset("!@#$%^&*?~")


class Look(IntEnum):
    """From what is least like a secret to what is most."""

    NAME = 0  # of a file, a version or an algorithm
    WORD = 1
    NUMBER = 2
    HASH = 3
    MIXED = 4  # such as hunter22
    SCRAMBLED = 5  # such as Hunter22 or qwer1234, or a random string


def look_of(word: str) -> Look:
    word = word[:_JUDGED]
    if word.isdecimal():
        return Look.NUMBER
    if is_hash(word):
        return Look.HASH
    if is_path(word) or "://" in word or _TECHNICAL.fullmatch(word):
        return Look.NAME
    has_letters, has_digits = any(map(str.isalpha, word)), any(map(str.isdigit, word))
    has_signs = not _SIGNS.isdisjoint(word.removeprefix("@").rstrip("!?"))
    kinds = any(map(str.islower, word)) + any(map(str.isupper, word)) + has_digits + has_signs
    is_elaborate = kinds >= 3 or re.search(r"[a-z]\d{4}", word) or (len(word) >= 12 and is_random(word))
    if len(word) >= 8 and has_letters and is_elaborate:
        return Look.SCRAMBLED
    return Look.MIXED if has_digits or has_signs else Look.WORD


def is_hash(word: str) -> bool:
    """Or a UUID."""
    return bool(_HEX.fullmatch(word))


def is_path(word: str) -> bool:
    return bool(_PATH.match(word[:_JUDGED]))


def is_random(word: str) -> bool:
    """Few of its neighbouring characters would be neighbours in a word or a number."""
    pieces = re.findall("[A-Za-z0-9]+", word[:_JUDGED])
    pairs = [first + second for piece in pieces for first, second in pairwise(piece)]
    return sum(pair in _NATURAL_PAIRS for pair in pairs) < _MOST_NATURAL * len(pairs)


def is_a_strong_password(word: str) -> bool:
    """It has all that a sign-up form asks for: both cases, a digit and a sign."""
    tests = (str.islower, str.isupper, str.isdigit, _SIGNS.__contains__)
    return 8 <= len(word) <= 64 and all(any(map(test, word)) for test in tests)
