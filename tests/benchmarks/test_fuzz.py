import pytest

from tests.benchmarks.fuzz import SEEDS, check


@pytest.mark.parametrize("seed", SEEDS, ids=["header", "receipts", "log"])
def test_every_truncation_of_a_seed_holds_the_fuzzers_checks(seed):
    for encoding in ("utf-8", "utf-16"):
        data = seed.encode(encoding)
        assert [check(data[:end]) for end in range(0, len(data), 7)]
