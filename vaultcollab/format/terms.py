"""The terms by which a text is indexed and found. Pure.

Chinese has no spaces, so each pair of neighbouring characters is a term. SQLite splits and stems the rest.
"""

import unicodedata
from operator import add

from vaultcollab.format.patterns import regex

_UNSPACED = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\U00020000-\U000323af"
_UNSPACED_RUN = regex(f"[{_UNSPACED}]+")
_RUN = regex(rf"[{_UNSPACED}]+|[^\W_{_UNSPACED}]+")


def as_indexed(text: str) -> str:
    """A run's last character stands alone too, so that every character begins some term."""
    plain = unicodedata.normalize("NFKC", text)
    return _UNSPACED_RUN.sub(lambda run: f" {' '.join(pairs_in(run[0]))} {run[0][-1]} ", plain)


def runs_in(text: str) -> list[str]:
    """Its words, and its stretches of Chinese, in lower case and without any sign."""
    return _RUN.findall(unicodedata.normalize("NFKC", text).lower())


def is_unspaced(run: str) -> bool:
    return _UNSPACED_RUN.match(run) is not None


def pairs_in(run: str) -> list[str]:
    return list(map(add, run, run[1:]))
