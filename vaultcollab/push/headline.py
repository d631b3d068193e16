"""An event in one sentence: who did what. Pure."""

from vaultcollab.journal.events import EventRow
from vaultcollab.notes.markup import one_line
from vaultcollab.notes.names import USER
from vaultcollab.scan.changes import HEADLINE_TITLE, TOLD_OF_ENTRIES
from vaultcollab.vault.layout import card_of
from vaultcollab.words import Phrase, knows, say


def subject_of(event: EventRow) -> str:
    """The path to show: for a task, its card."""
    return card_of(event.path) if event.detail.get("role") == "log" else event.path


def headline(event: EventRow, language: str) -> tuple[str, str]:
    """The sentence, and what the person can do about it, if anything."""
    detail = event.detail
    values: dict[str, object] = {name: one_line(str(value), 300) for name, value in detail.items()}
    named = {name: values.get(name, "?") for name in TOLD_OF_ENTRIES}
    thing = "review" if event.target == "reviews" and detail.get("role") in ("card", "log") else event.target
    values |= {
        **named,
        "who": Phrase("push.you") if event.actor == USER else event.actor or Phrase("push.someone"),
        "title": one_line(event.title, HEADLINE_TITLE),
        "thing": Phrase(f"push.thing.{thing}") if thing else "",
    }
    if event.kind == "summary":
        counts = detail["counts"]
        values["count"] = sum(counts.values())
        values["groups"] = ", ".join(
            f"{say(language, f'push.group.{name}')} {n}" for name, n in counts.items()
        )
    sentence, _, advice = say(language, _key(event), **values).partition("\n")
    return sentence[:1].upper() + sentence[1:] if event.actor in ("", USER) else sentence, advice


def _key(event: EventRow) -> str:
    detail = event.detail
    if event.kind == "alert":
        return f"push.alert.{detail['code']}"
    variants = {
        "new": "by" if event.actor else "",
        "edited": "log" if detail.get("role") == "log" else "by" if event.actor else "",
        "rejected": "" if detail.get("retry") else "last",
        "step_done": "next" if detail.get("next") else "",
        "verdict": "approved" if detail.get("verdict") == "APPROVED" else "",
    }
    if event.kind == "new" and detail.get("role") == "log":
        return "push.event.edited.log"
    key = f"push.event.{event.kind}.{variants.get(event.kind, '')}".rstrip(".")
    return key if knows(key) else "push.event.logged"  # a later release's kind of entry
