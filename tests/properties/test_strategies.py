from fractions import Fraction

import numpy as np
import pytest
from hypothesis import Phase, find, given, settings
from scipy.optimize import linprog

from derive.catalogue import load_problem
from derive.duality.dualise import dualise
from derive.numeric.run import solve_dual
from derive.properties.strategies import instances, non_separable, separable
from tests.catalogue.notes import problem_from

QUICK = settings(max_examples=60, derandomize=True, database=None, deadline=None)
SEARCH = settings(QUICK, max_examples=500, phases=[Phase.generate])


def can_be_separated(data):
    x, y = np.array(data["x"]), np.array(data["y"])
    rows = -y[:, None] * np.column_stack([x, np.ones(len(y))])
    return linprog(np.zeros(rows.shape[1]), rows, -np.ones(len(y)), bounds=(None, None)).status == 0


@QUICK
@given(separable(max_points=8))
def test_separable_data_are_separable(data):
    assert set(data["y"]) == {-1, 1} and len(data["y"]) <= 8
    assert can_be_separated(data)


@QUICK
@given(non_separable(max_points=8))
def test_non_separable_data_are_not(data):
    assert set(data["y"]) == {-1, 1} and len(data["y"]) <= 8
    assert not can_be_separated(data)


AWKWARD = {
    "duplicates": lambda x, y: len(np.unique(x, axis=0)) < len(x),
    "distinct": lambda x, y: len(np.unique(x, axis=0)) == len(x) > 4,
    "collinear": lambda x, y: x.shape[1] > 1 and len(np.unique(x, axis=0)) > 3 and np.linalg.matrix_rank(x - x[0]) == 1,
    "one against many": lambda x, y: len(y) > 6 and (y == 1).sum() == 1,
}


@pytest.mark.parametrize("strategy", [separable, non_separable])
@pytest.mark.parametrize("kind", AWKWARD)
def test_awkward_sets_occur(strategy, kind):
    assert find(strategy(), lambda data: AWKWARD[kind](np.array(data["x"]), np.array(data["y"])), settings=SEARCH)


def test_ties_on_the_margin_occur():
    derivation = dualise(load_problem("hard-margin"))

    def more_on_the_margin_than_needed(data):
        x, fit = np.unique(data["x"], axis=0), solve_dual(derivation, data).variables
        return np.isclose(np.abs(x @ fit["w"] + fit["b"]), 1).sum() > x.shape[1] + 1

    assert find(separable(), more_on_the_margin_than_needed, settings=SEARCH)


def test_instances_meet_the_declarations():
    problem = problem_from(
        r"Let $P \in \mathbb{R}^{n \times n}$ with $P \succ 0$, $c_i > 0$ for $i = 1, \dots, n$, $\nu \in (0, 1]$ "
        r"and $C > 0$. $$\min_x C x^T P x \quad \text{s.t.} \quad \sum_i c_i x_i \ge \nu$$"
    )

    @QUICK
    @given(instances(problem, {"C": Fraction(3, 10)}))
    def check(data):
        matrix = np.array(data["P"])
        assert (matrix == matrix.T).all() and np.linalg.eigvalsh(matrix)[0] > 0
        assert min(data["c"]) > 0 and len(data["c"]) == len(matrix)
        assert 0 < data["nu"] <= 1 and data["C"] == 0.3

    check()
