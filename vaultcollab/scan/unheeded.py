"""Whether a note that was typed by hand will come to nothing, so that its push should say so. Pure."""

from collections.abc import Sequence

from vaultcollab.format.cards.meanings import Field, Progress
from vaultcollab.format.config.model import Config, Target
from vaultcollab.format.names import USER
from vaultcollab.scan.examine import Finding
from vaultcollab.store.journal.happenings import Unheeded
from vaultcollab.store.journal.index import NoteRow
from vaultcollab.store.vault.layout import Role


def why_unheeded(
    row: NoteRow, finding: Finding, added: str, named: Sequence[str], config: Config, *, is_new: bool
) -> Unheeded | None:
    """Of an edit, only a value that it has brought counts."""
    facts = row.facts
    if row.target not in (Target.QUEUE, Target.EXCHANGE) or row.role is Role.LOG or finding.note is None:
        return None
    if facts.card.progress and facts.card.progress.closes:
        return Unheeded.CLOSED if is_new else None
    unclear = {each.field for each in facts.unclear if is_new or each.value.rpartition(" ≠ ")[2] in added}
    if Field.STATUS in unclear:
        return Unheeded.STATUS
    if Field.TO in unclear and not facts.to:
        return Unheeded.ADDRESSEE
    is_typed = facts.sender in ("", USER) and not (finding.note.header.text("trace") or finding.reply_to)
    is_work = row.role is Role.CARD and facts.card.progress in (None, Progress.OPEN)
    is_a_message = row.target is Target.EXCHANGE and bool(config.wake)
    wakes_somebody = config.hearing_everything or named
    if is_new and is_typed and (is_work or is_a_message) and not wakes_somebody:
        return Unheeded.UNADDRESSED
    return None
