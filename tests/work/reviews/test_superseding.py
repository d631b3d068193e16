import pytest

from tests.support.home import A, B
from tests.support.reviews import approve, request


def to_sign(home):
    return [each.task for each in home.space.todo().decisions if each.kind == "signoff"]


@pytest.mark.parametrize(("title", "differ_in"), [("Code review", "task"), ("代码审查", "file")])
def test_two_reviews_of_one_title_both_need_signing(home, file, title, differ_in):
    reviews = []
    for name in ("one", "two"):
        (other := file.with_name(name)).write_bytes(b"1")
        task = home.space.task_new(name, agent="user", to=A).id if differ_in == "task" else None
        reviews.append(approve(home, request(home, [file if task else other], to=B, title=title, task=task)))
        home.clock.advance(60)
    assert sorted(to_sign(home)) == sorted(review.id for review in reviews)


def test_a_second_request_for_the_same_files_takes_the_firsts_place(home, file):
    approve(home, request(home, [file], to=B))
    home.clock.advance(60)
    file.write_bytes(b"mended")
    second = approve(home, request(home, [file], to=B))
    assert to_sign(home) == [second.id]
