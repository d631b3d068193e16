import hashlib
import re

import pytest

from tests.support.decisions import tick_from_another_machine
from tests.support.home import A, B
from tests.work.tasks.test_leases import refused
from vaultcollab import UsageError


class Review:
    def __init__(self, home):
        self.code = home.folder / "code"
        self.code.mkdir()
        (self.code / "a.py").write_bytes(b"x = 1\n")
        (self.code / ".env").write_bytes(b"KEY=1\n")
        self.note = home.write("Shared Rules/spec.md", "the spec\n")
        files = [self.code, home.root / self.note]
        self.request = home.space.review_request(
            files, A, to=B, title="Look", checks=["tests pass", "no leaks"]
        )
        self.id, self.log = self.request.id, self.request.path.replace("task.md", "session.md")
        self.home = home

    def approve(self, token=None, **answers):
        token = token or self.home.space.task_claim(self.id, B).token
        answers = answers or {"passed": {"1": "ran them", "No Leaks": "looked"}}
        return self.home.space.review_verdict(self.id, token, "approved", "my reasons", **answers)


@pytest.fixture
def review(home):
    return Review(home)


def test_verify_passes_only_when_approved_signed_and_unchanged(home, review):
    assert (review.request.files, len(review.request.left_out)) == (2, 1)
    refused("not_approved", home.space.review_verify, review.id)
    home.space.ack_all(B)  # reading does not void it
    home.told()
    review.approve()
    assert "Please sign off" in home.told()[0]
    assert "Please sign off" in home.text("Status.md")
    refused("not_signed", home.space.review_verify, review.id)
    refused("person_only", home.space.review_signoff, review.id, A)
    refused("is_review", home.space.task_accept, review.id, A)
    home.call("review", "signoff", review.id)
    home.lose_journal()
    assert home.call("review", "verify", review.id, "--json")["verdict"] == "APPROVED"
    (review.code / "a.py").write_bytes(b"x = 1\r\n")
    assert "a.py" in home.call("review", "verify", review.id, status=3)


@pytest.mark.parametrize(("boxes", "status"), [(["Sign off"], "done"), (["Reject"], "failed")])
def test_a_tick_in_the_log_signs_off(home, review, boxes, status):
    review.approve()
    home.told()
    for box in boxes:
        ticked = re.sub(rf"\[ \]( {box}.*)", r"[x]\1 ✅ 2026-07-13", home.text(review.log))  # as Tasks does
        home.write(review.log, ticked)
    assert home.space.task_show(review.id).status == status and len(home.told()) == 1


def test_neither_a_later_tick_nor_an_edited_card_makes_an_approval(home, review):
    review.approve()
    home.replace(review.request.path, "title:", "status: done\ntitle:")
    refused("not_signed", home.space.review_verify, review.id)
    home.replace(review.request.path, "status: done\n", "")
    home.space.review_signoff(review.id, reject=True)
    tick_from_another_machine(home, review.log, "Sign off")
    refused("not_approved", home.space.review_verify, review.id)


def test_pins_that_are_edited_after_the_verdict_do_not_verify(home, review):
    review.approve()
    home.space.review_signoff(review.id)
    (review.code / "a.py").write_bytes(b"evil")
    home.replace(review.request.path, *(hashlib.sha256(data).hexdigest() for data in (b"x = 1\n", b"evil")))
    refused("no_pins", home.space.review_verify, review.id)


def test_a_late_verdict_keeps_its_evidence(home, review):
    token = home.space.task_claim(review.id, B).token
    home.clock.advance(3600)
    refused("lease_expired", review.approve, token)
    assert "1: ran them" in home.space.task_show(review.id).log


@pytest.mark.parametrize("name", ["new.py", ".npmrc"])
def test_a_file_added_before_the_claim_makes_it_stale(home, review, name):
    (review.code / name).touch()
    assert "A " in refused("stale", home.space.task_claim, review.id, B)
    assert home.space.task_show(review.id).status == "stale"


def test_the_first_mismatch_keeps_the_claim_and_the_second_keeps_the_verdicts_text(home, review):
    token = home.space.task_claim(review.id, B).token
    home.append(review.note, "more\n")
    assert "spec.md" in refused("changed", review.approve, token)
    assert home.space.task_show(review.id).status == "claimed"
    refused("stale", review.approve, token)
    shown = home.space.task_show(review.id)
    assert (shown.status, shown.verdict) == ("stale", None) and "my reasons" in shown.log


def test_checkpoints_and_verdicts(home, review):
    token = home.space.task_claim(review.id, B).token
    refused("checkpoints", review.approve, token, passed={"1": "yes"})
    refused("checkpoints", review.approve, token, passed={"1": "yes"}, failed={"2": "leaks"})
    refused("is_review", home.space.task_submit, review.id, token, "fine")
    for verdict, passed in (
        ("", {}),
        ("LGTM", {}),
        ("APPROVED", {"1": "yes", "2": " "}),
        ("APPROVED", {"3": "x"}),
    ):
        with pytest.raises(UsageError):
            home.space.review_verdict(review.id, token, verdict, passed=passed)
    given = home.call(
        "review", "verdict", review.id, "REVISE_REQUIRED", "--fail", 2, "leaks", "--token", token, "--json"
    )
    assert (given["status"], given["verdict"]) == ("submitted", "CHANGES_REQUESTED")
    home.space.review_signoff(review.id)
    refused("not_approved", home.space.review_verify, review.id)


def test_secrets_and_own_requests_are_refused(home, review):
    for file in (review.code / ".env", home.root / "Credentials.md", home.config):
        refused("secret_file", home.space.review_request, [file], A, to=B, title="t")
    refused("own_review", home.space.review_request, [review.code], A, to=A, title="t")
    refused("own_review", home.space.task_claim, review.id, A)
