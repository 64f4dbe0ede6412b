import inspect
from fractions import Fraction

import numpy as np
import pytest
from sympy import Rational, exp, log

from derive.algebra.evaluate import evaluate
from derive.algebra.expr import (
    Absolute,
    AllOf,
    Compare,
    Delta,
    Entry,
    Exists,
    Greatest,
    Holds,
    Index,
    Inverse,
    Maximum,
    Total,
    free_indices,
    size,
)
from derive.algebra.lambdify import vectorise, vectorise_all
from derive.algebra.quantity import Quantity
from solve.arithmetic import fractions, rational

n, d = size("n"), size("d")
i, j, k, m = Index("i", n), Index("j", n), Index("k", d), Index("m", d)
AXES = {"a": (n,), "y": (n,), "x": (n, d), "w": (d,), "P": (d, d), "C": ()}
QUANTITIES = {name: Quantity(name, axes) for name, axes in AXES.items()}
VALUES = {
    "a": [1, 2, 0],
    "y": [1, -1, 1],
    "x": [[1, 2], [-3, 5], [4, 0]],
    "w": [2, -7],
    "P": [[2, 1], [1, 3]],
    "C": 3,
}
a, y, x, w, P = (lambda *at, name=name: Entry(name, *at) for name in "ayxwP")
C = Entry("C")
DUAL = Total(a(i), i) - Total(a(i) * a(j) * y(i) * y(j) * Total(x(i, k) * x(j, k), k), i, j) / 2

FORMULAS = [
    DUAL,
    y(i) * y(j) * Total(x(i, k) * x(j, k), k) + Delta(i, j) / C,
    Total(a(i) * a(j) * (Total(x(i, k) * x(j, k), k) + Delta(i, j) / C), i, j),
    Total((x(i, k) - x(j, k)) ** 2, k),
    Total((x(i, k) - w(k)) ** 2, k) / n,
    a(i) * Total(a(i), i),
    Total(C, i, k) + Total(a(j), i),
    Total(P(k, k), k) + P(m, k) * w(m),
    Total(x(i, k) * Inverse("P", k, m) * x(i, m), k, m),
    Total(x(i, k) * x(j, k) * x(i, m) * x(j, m) * a(i), i, j, k),
    Total(Maximum(Rational(0), 1 - y(i) * Total(w(k) * x(i, k), k)) ** 2 + Absolute(a(i) - 2), i),
    Total(Holds(AllOf(Compare(y(i), "=", 1), Compare(a(i), ">", 0))) * x(i, k), i),
    Greatest(x(i, k), Compare(y(i), "=", 1), i) + Holds(Exists(Compare(x(j, k), "<", 0), j)),
]


@pytest.mark.parametrize("formula", FORMULAS, ids=range(len(FORMULAS)))
def test_floats_and_fractions_agree_with_the_direct_evaluator(formula):
    axes, function = free_indices(formula), vectorise(formula, QUANTITIES)
    floats = function(VALUES)
    exact = fractions(function({name: rational(value) for name, value in VALUES.items()}))
    assert floats.shape == tuple({n: 3, d: 2}[axis.size] for axis in axes)
    for place in np.ndindex(floats.shape):
        wanted = evaluate(formula, {"n": 3, "d": 2}, VALUES, dict(zip(axes, place, strict=True)))
        assert exact[place] == wanted
        assert floats[place] == pytest.approx(float(wanted))


def test_axes_come_in_the_order_asked_and_constants_are_spread():
    assert vectorise(x(i, k), QUANTITIES, (k, i))(VALUES).tolist() == np.transpose(VALUES["x"]).tolist()
    assert vectorise(C * w(k), QUANTITIES, (k, i))(VALUES).tolist() == [[6] * 3, [-21] * 3]


def test_picked_indices_give_a_block_while_sums_run_over_everything():
    formula = Total(x(i, k) * x(j, k), k) + Delta(i, j) + Total(a(i), i)
    whole = vectorise(formula, QUANTITIES, (i, j))(VALUES)
    (block,) = vectorise_all([(formula, (i, j))], QUANTITIES, (i, j))(VALUES, np.array([0, 2]), np.array([2]))
    assert block.tolist() == whole[[0, 2]][:, [2]].tolist()


def test_the_dual_and_its_gradient_share_one_product_and_form_no_gram_matrix():
    gradient = 1 - y(i) * Total(a(j) * y(j) * x(j, k) * x(i, k), j, k)
    code = inspect.getsource(vectorise_all([(DUAL, ()), (gradient, (i,))], QUANTITIES).function)
    assert code.count("dot(") == 3  # w, its square, and the samples times w
    assert "einsum" not in code and "None" not in code


def test_names_never_reach_the_generated_code():
    name = "print('x')"
    compiled = vectorise_all([(Total(Entry(name, Index("import", n)), Index("import", n)), ())], {})
    assert compiled({name: [1, 2]}) == [3]
    assert "print" not in inspect.getsource(compiled.function)


def test_logarithms_at_the_edge_of_their_domain():
    assert vectorise(Total(a(i) * log(a(i)), i), QUANTITIES)(VALUES) == pytest.approx(2 * np.log(2))
    assert vectorise(-Total(y(i) ** 2 * log(a(i)), i), QUANTITIES)(VALUES) == np.inf
    assert vectorise(log(1 + exp(C)), QUANTITIES)({"C": 1000}) == 1000


def test_a_third_stays_a_third():
    assert fractions(vectorise(C / 9, QUANTITIES)({"C": rational(3)})) == Fraction(1, 3)
