import pytest

from tests.benchmarks.faults import run
from tests.support.needs import scaled


@pytest.mark.slow
def test_a_short_fault_run(tmp_path):
    outcome = run(tmp_path / "a", operations=scaled(100), kills=3, seed=1)
    assert outcome["damaged"] == 0
    assert outcome["unreported"] == 0
    assert outcome["undone"] == 0
    assert outcome["repeated"] <= 3 < outcome["changes"]
