import hashlib

import pytest

from tests.support.decisions import only_decision
from tests.support.home import A, B
from tests.support.reviews import approve, card_of, request, send_back, signed
from tests.work.tasks.test_leases import refused

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("name", "how"),
    [(".npmrc", "tracked"), (".env.test", "named"), ("配置/test.pem", "staged")],
)
def test_the_person_signs_for_it_by_name_and_nobody_sees_its_text(home, repository, name, how):
    if how == "tracked":
        repository.commit_unchecked({name: "former words\n"})
    file, write = repository.root / name, repository.stage if how == "staged" else repository.write
    write({name: "earlier words\n", **{f"{number}.py": "x\n" * 9 for number in range(7)}})
    review = send_back(home, request(home, [file] if how == "named" else [], to=B, changed=True))
    assert review.left_out == []
    repository.write({name: "plain words\n"})
    home.space.review_again(review.id, A)
    approve(home, review)
    assert f"{name} (may hold secrets; nobody was shown its text)" in only_decision(home).text
    home.space.review_signoff(review.id)

    blob = repository.git("hash-object", name).strip()
    in_the_vault = b"".join(note.read_bytes() for note in home.vault.rglob("*.md")).decode()
    for telling in (
        "plain words",
        "earlier words",
        "former words",
        blob,
        hashlib.sha256(file.read_bytes()).hexdigest(),
    ):
        assert telling not in in_the_vault
    assert "no longer kept" not in card_of(home, review, B).card
    assert not [*home.ctx.state.rglob(blob[2:]), *repository.root.rglob(blob[2:])]

    repository.stage({name: "other words\n"})
    assert name in refused("not_covered", home.space.review_verify_staged)
    assert name in refused("stale", home.space.review_verify, review.id)
    repository.stage({name: "plain words\n"})
    assert name in [each.path for each in home.space.review_verify_staged().files]


def test_one_that_git_does_not_track_is_not_signed_for_unless_it_is_named(each_git, home, repository):
    repository.write({".env": "K=1", "a.py": "a = 2\n"})
    signed(home, [repository.root], changed=True)
    repository.stage()
    assert ".env: it may hold secrets" in refused("not_covered", home.space.review_verify_staged)
    signed(home, [repository.root / ".env"])
    assert len(home.space.review_verify_staged().files) == 2


@pytest.mark.parametrize("added", ["", "LEVEL=3\n"])
def test_its_text_is_not_shown_under_a_new_name(home, repository, added):
    repository.commit_unchecked({".env.test": "MODE=wombatvalue\n"})
    repository.stage({".env.test": None, "settings.txt": f"MODE=wombatvalue\n{added}"})
    card = card_of(home, request(home, to=B), B).card
    assert "settings.txt" in card
    assert "wombat" not in card
