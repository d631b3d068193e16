"""Steps that many tests of reviews take."""

from tests.support.home import A, B, C

CHECKS = ["Totals are exact"]


def request(home, files=(), to=(B, C), **details):
    """From Agent A. Without files, of what has changed in `project`."""
    wish = {"title": "Export", "checks": CHECKS, "changed": not files, **details}
    return home.space.review_request(files, A, to=to, **wish)


def vote(home, review, reviewer, objection=""):
    claim = home.space.task_claim(review.id, reviewer)
    if objection:
        return home.space.review_verdict(
            claim.id, claim.token, "CHANGES_REQUESTED", objection, failed={"1": "no"}
        )
    return home.space.review_verdict(claim.id, claim.token, "APPROVED", "Fine.", passed={"1": "Ran it."})


def approve(home, review):
    for reviewer in review.to:
        vote(home, review, reviewer)
    return review


def send_back(home, review, objection="It uses floats."):
    for reviewer in review.to:
        vote(home, review, reviewer, objection if reviewer == B else "")
    return review


def signed(home, files=(), **details):
    review = approve(home, request(home, files, **{"to": B, **details}))
    home.space.review_signoff(review.id)
    return review


def declined(home, files=(), **details):
    review = approve(home, request(home, files, **{"to": B, **details}))
    home.space.review_signoff(review.id, reject=True)
    return review


def minutes_of(review):
    return review.path.replace("task.md", "session.md")


def card_of(home, review, reviewer):
    """Of the latest round, as `task show` gives it."""
    cards = home.space.task_show(review.id).cards
    return home.space.task_show(next((card.id for card in cards if card.to == [reviewer]), review.id))
