import pytest

from vaultcollab.work.gate.coverage import Ruling, covering
from vaultcollab.work.pins.record import Change


def change(text):
    was, now = text.strip("-x").split(">")
    return Change("100755" if text.endswith("x") else "100644" if now else "000000", was, now)


@pytest.mark.parametrize(
    ("rulings", "asked", "way"),
    [
        ("0>1", "0>1", [0]),
        (">1", ">1", [0]),
        ("1>", "1>", [0]),
        ("0>1", "2>1", []),
        ("0>1", "1>0", []),
        ("0>1", "0>1x", []),
        ("0>0x", "0>0x", [0]),
        ("0>1 1>2", "0>2", [0, 1]),
        ("0>1 2>3", "0>3", []),
        ("0>1 1>2 2>1", "0>3", []),
        ("0>1 -0>1", "0>1", []),
        ("0>1 -0>1 0>1", "0>1", [2]),
        ("0>1 -0>2", "0>1", [0]),
        ("0>1 1>2 -0>2", "0>2", []),
        ("0>1 1>2 -0>1", "0>2", []),
        ("0>1 1>0", "0>1", []),
        ("0>1 1>0", "1>0", [1]),
    ],
)
def test_which_signatures_cover_a_change(rulings, asked, way):
    """`0>1` is signed, `-0>1` is declined, and `x` makes the file executable."""
    given = [Ruling("R", at, text[0] != "-", change(text)) for at, text in enumerate(rulings.split())]
    for order in (given, given[::-1]):
        assert [ruling.at for ruling in covering(order, change(asked))] == way
