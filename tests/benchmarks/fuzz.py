"""Fuzzes the header, receipt and log parsers. Needs atheris.

python -m tests.benchmarks.fuzz -max_total_time=300
"""

import json
import sys
import tempfile
from pathlib import Path

MOMENT, WHO = "2026-01-01T00:00:0{}Z", {"by": "A", "machine": "m"}
SEEDS = [
    "---\nto: [@Agent B, user]\ntitle: Re: x\nstatus：done\nafter:\n  - a\n---\n# T\n\n```\ncode\n```\n",
    "text\n\n---\n✅ Agent A已读 @2026-07-13 14:05 <!-- 1:3f9a1c2e -->\n? read @2026/7/13 2:05 pm\n",
    "".join(
        f"- x <!-- vc1 {json.dumps({'id': kind, 'kind': kind, 'at': MOMENT.format(n), **WHO, **data})} -->\n"
        for n, (kind, data) in enumerate(
            {
                "planned": {"steps": [{"id": "a", "description": "d", "dependencies": ["a"]}]},
                "claimed": {"lease": "l", "expires": "2026-01-02T00:00:00Z"},
                "step_done": {"lease": "l", "step": "a"},
                "verdict": {"lease": "l", "verdict": "APPROVED"},
            }.items()
        )
    )
    + '  - [x] ok <!-- vc1 accept verdict -->\n{"control": "replan"}\n',
]


def check(data):
    """Nothing raises, what is kept can be stored, and a footer never changes the fingerprint."""
    from vaultcollab.format.cards.vocabulary import Vocabulary
    from vaultcollab.format.config.load import parse_config
    from vaultcollab.format.config.model import Target
    from vaultcollab.format.notes.footer import plan_footer
    from vaultcollab.format.notes.note import parse_note
    from vaultcollab.scan.examiner import Examiner
    from vaultcollab.store.journal.tasks import Status
    from vaultcollab.store.vault.files import FileContent
    from vaultcollab.store.vault.layout import Place
    from vaultcollab.work.tasks.fold import fold

    if not hasattr(check, "examiner"):
        config = parse_config("vault: v\nlanguage: en", Path(tempfile.gettempdir(), "c.yaml"))
        check.examiner = Examiner(config, Vocabulary(config.agents))
    finding = check.examiner.examine(
        "Task Queue/t.md", Place(Target.QUEUE), FileContent(Path.cwd().stat(), "", data)
    )
    note = finding.note
    json.dumps(finding.facts, ensure_ascii=False).encode()
    assert fold(note.entries.all(), 0).status in list(Status)
    edit = plan_footer(note, f"✅ Agent A read @2026-07-14 09:00 <!-- 1:{note.version} -->")
    if edit and edit.overwrite:
        offset, line = edit.overwrite
        refreshed = parse_note(data[:offset] + line + data[offset + len(line) :])
        assert refreshed.version == note.version and any(
            r.version == note.version for r in refreshed.receipts
        )
    return note


if __name__ == "__main__":
    import atheris

    with atheris.instrument_imports(include=["vaultcollab"]):
        check(b"")
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(SEEDS):
            Path(corpus, str(number)).write_bytes(seed.encode())
        atheris.Setup([*sys.argv, "-max_len=2048", "-timeout=5", corpus], check)
        atheris.Fuzz()
