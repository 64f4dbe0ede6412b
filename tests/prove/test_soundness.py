"""The methods of proof are tried here without the sample points that otherwise stand guard before them."""

import os
from fractions import Fraction
from itertools import product

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sympy import Expr, Rational, S, sign

from derive.algebra.build import indicator
from derive.algebra.evaluate import SIGNS, Undefined, evaluate
from derive.algebra.expr import Absolute, AllOf, Compare, Entry, Greatest, Holds, Maximum, Total, free_indices
from derive.algebra.quantity import Quantity
from derive.prove import Refuted, Setting, refute
from derive.prove.argument import argument_for
from derive.prove.logic import claims_of
from derive.prove.trial import trial_of
from tests.duality.primals import alpha, eq, ge, i, j, n, s, y
from tests.prove.claims import TRUE
from tests.prove.settings import when

SCALE = int(os.environ.get("SOUNDNESS_SCALE", "1"))


def seeded(examples):
    return settings(
        max_examples=examples * SCALE,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


def mutants(node):
    """Every tree that differs by one sign, factor, term or comparison."""
    if isinstance(node, Compare):
        yield from (Compare(node.left, other, node.right) for other in SIGNS if other != node.sign)
    if isinstance(node, Entry | Total | Greatest | Rational):
        yield from (-node, 2 * node, node + 1)
    if isinstance(node, Holds):
        yield S.One
    if not isinstance(node, Entry):
        for place, part in enumerate(node.args):
            yield from (node.func(*node.args[:place], new, *node.args[place + 1 :]) for new in mutants(part))


@seeded(30)
@given(st.sampled_from(sorted(TRUE)), st.integers(0, 10_000))
def test_no_mutant_with_a_counterexample_has_an_argument(name, choice):
    goal, make = TRUE[name]
    options = list(mutants(goal))
    for claim in claims_of(options[choice % len(options)]):
        trial = trial_of(claim, make())
        assert not (argument_for(claim, make(), thorough=SCALE > 1) and (trial.quick_failure or trial.plain_failure))


QUANTITIES = (Quantity("y", (n,), signs=True), Quantity("alpha", (n,), "multiplier"), Quantity("s", (), "variable"))
HYPOTHESES = [
    (),
    (ge(alpha(i), 0),),
    (ge(alpha(i), 0), eq(Total(alpha(i), i), 1)),
    (eq(Total(alpha(i) * y(i), i), 0), eq(alpha(i) * (s - y(i)), 0)),
    (ge(s, alpha(i)),),
]
GRID = [Fraction(value) for value in (-1, 0, 1, "1/2")]
POINTS = [
    ({"n": count}, {"y": list(labels), "alpha": list(weights), "s": scalar})
    for count in (1, 2)
    for labels in product((1, -1), repeat=count)
    for weights in product(GRID, repeat=count)
    for scalar in GRID
]


def compared(parts):
    return st.builds(Compare, parts, st.sampled_from(sorted(SIGNS)), parts)


def combined(parts):
    return st.one_of(
        st.builds(Expr.__add__, parts, parts),
        st.builds(Expr.__sub__, parts, parts),
        st.builds(Expr.__mul__, parts, parts),
        st.builds(lambda top, bottom: top / bottom if bottom != 0 else top, parts, parts),
        st.builds(Total, parts, st.sampled_from([i, j])),
        st.builds(lambda condition, body: Holds(condition) * body, compared(parts), parts),
        st.builds(Greatest, parts, compared(parts) | st.just(AllOf()), st.just(i)),
        st.builds(Maximum, parts, parts),
        st.builds(Absolute, parts),
        st.builds(sign, parts),
    )


leaves = st.sampled_from([alpha(i), alpha(j), y(i), s, S.Zero, S.One, Total(alpha(i), i)])
comparisons = compared(st.recursive(leaves, combined, max_leaves=4))
goals = comparisons | st.builds(when, compared(leaves), comparisons)


def fails(condition, sizes, values):
    try:
        return not evaluate(condition, sizes, values)
    except Undefined:
        return False


@seeded(60)
@given(goals, st.sampled_from(HYPOTHESES))
def test_no_goal_that_fails_on_a_grid_has_an_argument(goal, hypotheses):
    (claim,) = claims_of(goal)
    argument = argument_for(claim, Setting(QUANTITIES, hypotheses), thorough=SCALE > 1)
    for sizes, values in POINTS if argument else ():
        fair = len(set(values["y"])) == 2 or not argument.both_labels
        assert not (fair and not fails(AllOf(*hypotheses), sizes, values) and fails(goal, sizes, values))


positions = compared(st.sampled_from([i, j, j + 1, S.One, S(2), n]))
restricted = st.lists(
    st.builds(Expr.__mul__, st.builds(Holds, positions), st.sampled_from([S.One, alpha(i), alpha(i) * alpha(j)])),
    min_size=1,
    max_size=2,
).map(sum)
infinite = st.builds(lambda a, b, c: a + b * indicator(c), leaves, leaves, compared(leaves))
unusual = st.one_of(
    compared(restricted),
    compared(st.builds(Total, restricted, st.just(i), st.just(j))),
    st.builds(when, positions, positions),
    compared(infinite),
    st.builds(when, compared(infinite), compared(leaves)),
)
LARGER = [({"n": 3}, {"y": [1, -1, 1], "alpha": [2, -3, 7], "s": 1})]


@seeded(80)
@given(unusual)
def test_nor_has_one_about_positions_or_infinities(goal):
    (claim,) = claims_of(goal)
    argument = argument_for(claim, Setting(QUANTITIES), thorough=SCALE > 1)
    assert not (argument and any(fails(goal, *point) for point in POINTS + LARGER))


@seeded(15)
@given(goals, st.sampled_from(HYPOTHESES))
def test_every_counterexample_is_one(goal, hypotheses):
    found = refute(goal, Setting(QUANTITIES, hypotheses))
    if isinstance(found, Refuted):
        assert evaluate(AllOf(*hypotheses), found.sizes, found.values)
        assert set(free_indices(goal)) <= found.at.keys()
        assert not evaluate(goal, found.sizes, found.values, found.at)


@seeded(4)
@given(st.sampled_from(sorted(TRUE)))
def test_no_true_claim_is_refuted(name):
    goal, make = TRUE[name]
    assert not isinstance(refute(goal, make()), Refuted)
