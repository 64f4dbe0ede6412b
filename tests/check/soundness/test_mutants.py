"""No false formula is proved, and no true one is wrong. benchmarks/mutants.py does the same for many more."""

import pytest

from tests.check.soundness.mutation import mutant
from tests.check.soundness.scoring import score
from tests.check.soundness.truth import Truth

# Most slips make a formula false, so these seeds are chosen to add true ones.
TRUE_SEEDS = (22, 62, 86, 142, 161, 174)


@pytest.mark.parametrize("seed", range(16))
def test_a_mutant_gets_no_false_verdict(seed):
    planted = mutant(seed)
    result = score(planted)
    assert not result.false_proof, planted
    assert not result.false_alarms, planted


@pytest.mark.parametrize("seed", TRUE_SEEDS)
def test_a_harmless_slip_is_not_wrong(seed):
    planted = mutant(seed)
    assert planted.truth in (Truth.TRUE, Truth.RESCALED)
    assert not score(planted).false_alarms, planted
