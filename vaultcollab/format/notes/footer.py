"""How a receipt gets into a note: which bytes go where, or that none may."""

from typing import NamedTuple

from vaultcollab.format.names import comparable
from vaultcollab.format.notes.header import Header, opens_header
from vaultcollab.format.notes.markup import ends_inside_something
from vaultcollab.format.notes.note import Note, parse_note
from vaultcollab.format.notes.receipt import parse_receipt

# These plugins own the end of their notes.
_PLUGIN_KEYS = ("kanban_plugin", "excalidraw_plugin")


class FooterEdit(NamedTuple):
    appended: bytes  # always a correct way to add the receipt
    overwrite: tuple[int, bytes] | None = None  # offset and bytes: better, if other writers are shut out


def belongs_to_plugin(header: Header) -> bool:
    return any(header.value(key) is not None for key in _PLUGIN_KEYS)


def takes_footer(note: Note) -> bool:
    return not (
        not note.decoded.certain
        or not (note.lines or note.header.raw)
        or note.header.refused
        or (not note.header.raw and opens_header(note.decoded.text))
        or belongs_to_plugin(note.header)
        or ends_inside_something(note)
    )


def blank_line_after(text: str) -> str:
    """What must be added to `text` so that a new block can follow."""
    return "" if not text or text.endswith("\n\n") else "\n" if text.endswith("\n") else "\n\n"


def plan_footer(note: Note, line: str) -> FooterEdit | None:
    """None if a footer would do harm, or would not read back as this receipt."""
    receipt = parse_receipt(line)
    if receipt is None or not takes_footer(note):
        return None
    text = note.decoded.text
    if note.receipts and text.rstrip().endswith(note.receipts[-1].line) and note.receipts[-1].closing:
        lead = "" if text.endswith("\n") else "\n"
    else:
        lead = blank_line_after(text) + "---\n"  # without the blank line, `---` makes a heading
    appended = note.decoded.encode(f"{lead}{line}\n")
    result = parse_note(note.data + appended)
    if result.version != note.version or not result.receipts or result.receipts[-1].line != line:
        return None
    own = [earlier for earlier in note.receipts if comparable(earlier.name) in (comparable(receipt.name), "")]
    if own and own[-1].closing and own[-1].version and own[-1].name:
        old, new = note.decoded.encode(own[-1].line), note.decoded.encode(line)
        if len(old) == len(new) and (offset := note.data.rfind(old)) >= 0:
            return FooterEdit(appended, (offset, new))
    return FooterEdit(appended)
