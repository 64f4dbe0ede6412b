"""No false formula is proved, and no true one is wrong. benchmarks/mutants.py does the same for many more."""

from dataclasses import replace

import pytest

from tests.check.soundness.formulas import free_indices, relation
from tests.check.soundness.lectures import LECTURES
from tests.check.soundness.mutation import mutant
from tests.check.soundness.scoring import findings, score, verdicts
from tests.check.soundness.truth import Truth
from tests.check.soundness.writing import write

# Most slips make a formula false, so these seeds are chosen to add true ones.
TRUE_SEEDS = (22, 62, 86, 142, 161, 174)


@pytest.mark.parametrize("seed", range(12))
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


def _recovery_with_second_row(change):
    """The verdicts on the soft margin's two formulas for b, once the second has been changed."""
    soft = LECTURES[1]
    rows = soft.rows()
    first, second = (number for number, row in enumerate(rows) if row.premise and "k" in free_indices(row.premise))
    written = write(soft.with_row(rows[second], replace(rows[second], body=change(*rows[second].body.sides))))
    found = findings(written)
    return verdicts(found, written.places[first]), verdicts(found, written.places[second])


def test_a_true_equation_that_opens_with_a_sign_is_not_joined_to_the_one_above():
    assert _recovery_with_second_row(lambda b, value: relation(-b, "=", -value)) == ({"proved"}, {"proved"})


def test_a_false_equation_that_opens_with_a_sign_is_wrong():
    assert _recovery_with_second_row(lambda b, value: relation(-b, "=", value)) == ({"proved"}, {"wrong"})
