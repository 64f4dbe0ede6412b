import ast
from fractions import Fraction
from pathlib import Path

import pytest
from sympy import Function, Rational, S, Tuple, exp, log, prod
from sympy.core.symbol import Str

import derive
from derive.algebra.evaluate import evaluate
from derive.algebra.expr import AllOf, Compare, Entry, Exists, ForAll, Greatest, Opaque, Total
from derive.algebra.quantity import Quantity
from derive.prove import (
    Proved,
    Refuted,
    Setting,
    Tested,
    Undecided,
    decide,
    plausible,
    prove,
    refute,
    satisfiable,
)
from derive.prove.argument import argument_for
from derive.prove.logic import Claim
from tests.duality.primals import C, a, alpha, b, d, eq, ge, i, j, k, le, margin, n, s, score, t, w, x, y
from tests.prove.claims import FALSE, TRUE, free, hard, midpoint, soft
from tests.prove.settings import derived, gt, lt, optimum, setting, stationary, when, where

NOTHING = Setting(())


def assuming(*hypotheses, unknowns=("s", "t")):
    return Setting(tuple(Quantity(name, (), "variable") for name in unknowns), hypotheses)


@pytest.mark.parametrize("name", TRUE)
def test_true_claims_are_proved(name):
    goal, make = TRUE[name]
    assert isinstance(decide(goal, make()), Proved)


@pytest.mark.parametrize("name", FALSE)
def test_false_claims_get_a_small_exact_counterexample(name):
    goal, make = FALSE[name]
    found = refute(goal, make())
    assert isinstance(found, Refuted)
    assert all(evaluate(hypothesis, found.sizes, found.values) for hypothesis in make().hypotheses)
    assert not evaluate(goal, found.sizes, found.values, found.at)
    assert max(found.sizes.values(), default=1) <= 4


@pytest.mark.parametrize("name", ["lasso", "lp", "qp", "transport", "water-filling", "ls-svm", "one-class", "svdd"])
def test_a_dual_has_no_gap_and_a_shifted_one_has(name):
    derivation = derived(name)
    assert prove(eq(derivation.lagrangian, derivation.function.objective), stationary(name))
    assert prove(eq(derivation.standard.objective, derivation.dual.objective), optimum(name))
    assert not plausible(eq(derivation.standard.objective, derivation.dual.objective + 1), optimum(name))


def test_the_entropy_minimiser_is_proved_and_a_wrong_one_refuted():
    (minimiser,) = derived("entropy").minimisers
    assert prove(eq(minimiser.entry, minimiser.expression), stationary("entropy"))
    assert isinstance(decide(eq(minimiser.entry, minimiser.expression * exp(1)), optimum("entropy")), Refuted)


def test_unspecified_functions_are_free_arrays():
    f = Opaque(Entry("f", i), Tuple(Str("w")))
    assert prove(when(lt(f, 0), eq(alpha(i), 0)), optimum("abstract"))
    assert prove(le(Total(alpha(i) * f, i), 0), setting("abstract", "primal", "dual"))
    assert isinstance(decide(when(eq(alpha(i), 0), lt(f, 0)), optimum("abstract")), Refuted)


def test_the_two_sides_are_those_of_the_comparison_that_fails():
    found = decide(when(gt(alpha(i), 0), AllOf(eq(margin, 1), eq(margin + 1, 5))), hard())
    assert (found.left, found.right) == ("2", "5")
    assert found.values["alpha"][found.at[i]] > 0


def test_a_wrong_bias_is_shown_to_be_no_optimum_at_all():
    found = decide(eq(b, midpoint), soft())

    def cost(bias):
        margins = [evaluate(margin, found.sizes, found.values | {"b": bias}, {i: p}) for p in range(found.sizes["n"])]
        return sum(max(0, 1 - value) for value in margins)

    assert cost(Fraction(found.left)) > cost(Fraction(found.right))
    assert set(found.values["y"]) == {1, -1}


def test_a_formula_for_one_of_many_optimal_biases_is_not_refuted():
    can_rise = Compare(y(i) * alpha(i), "<", C * (1 + y(i)) / 2)
    lowest = Greatest(y(i) - score, can_rise, i)
    assert isinstance(refute(eq(b - lowest, 0), soft()), Refuted)
    assert isinstance(refute(eq(b, lowest), soft()), Tested)


def test_a_proof_says_what_it_assumes():
    assert prove(Exists(gt(alpha(i), 0), i), hard()).assuming == ("both labels occur",)
    assert prove(when(free, eq(margin, 1)), soft()).assuming == ()
    assert "defined" in prove(eq(1 / s + 1 / t, (s + t) / (s * t)), NOTHING).assuming[0]


def test_contradictory_hypotheses_prove_nothing():
    impossible = assuming(gt(s, 1), lt(s, 0))
    assert not satisfiable(impossible)
    assert decide(eq(s, 7), impossible) == Undecided("no instance was found that meets the hypotheses")
    assert satisfiable(hard())


@pytest.mark.parametrize("goal", [when(lt(s**2, 0), eq(s, 1)), eq(log(-(s**2) - 1), 0)])
def test_a_goal_that_never_applies_is_undecided(goal):
    assert isinstance(decide(goal, NOTHING), Undecided)


def test_a_premise_that_random_points_miss_is_solved_for():
    premise = eq(3 * s + 7 * t, 1000)
    assert isinstance(decide(when(premise, eq(6 * s, 2000 - 14 * t)), NOTHING), Proved)
    assert isinstance(decide(when(premise, eq(s, t)), NOTHING), Refuted)


def test_a_general_premise_is_used_as_a_hypothesis():
    premise = ForAll(eq(w(k), Total(alpha(i) * x(i, k), i)), k)
    assert prove(when(premise, eq(Total(w(k) ** 2, k), Total(alpha(i) * score, i))), NOTHING)


def test_identities_that_hold_at_small_sizes_are_refuted():
    total = Total(y(i), i)
    labels = Setting((Quantity("y", (n,), signs=True),))
    assert decide(eq(total * prod(total**2 - m**2 for m in (1, 2, 3)), 0), labels).sizes == {"n": 4}
    p1, p2, p3, p4 = (Total(a(k) ** power, k) for power in (1, 2, 3, 4))
    newton = p1**4 - 6 * p1**2 * p2 + 3 * p2**2 + 8 * p1 * p3 - 6 * p4
    assert decide(eq(newton, 0), NOTHING).sizes == {"d": 4}


def test_a_sum_is_not_mistaken_for_any_real_number():
    nonnegative = Setting((Quantity("alpha", (n,), "multiplier"),), (ge(alpha(i), 0), eq(Total(alpha(i), i), 0)))
    assert prove(eq(alpha(j), 0), nonnegative)


def test_a_guarded_quotient_is_not_cleared():
    claim = Claim((), eq(where(Compare(t + 1, "!=", 0)) * s / (t + 1), 5))
    assert argument_for(claim, assuming(eq(s, 5 * t + 5))) is None
    assert decide(claim.conclusion, assuming(eq(s, 5 * t + 5))).values == {"s": 0, "t": -1}


def test_data_that_a_hypothesis_defines_are_computed():
    kernel = eq(Entry("K", i, j), Total(x(i, k) * x(j, k), k))
    defined = Setting((Quantity("x", (n, d)), Quantity("K", (n, n))), (kernel,))
    assert prove(ge(Total(Entry("u", i) * Entry("K", i, j) * Entry("u", j), i, j), 0), defined)
    assert isinstance(decide(ge(Entry("K", i, j), 0), defined), Refuted)


def test_a_true_claim_beyond_the_methods_is_only_tested():
    assert isinstance(decide(le(Total(a(k), k) ** 4, d**3 * Total(a(k) ** 4, k)), NOTHING), Tested)


@pytest.mark.parametrize("odd", [S.ComplexInfinity, Function("g")(s), (s + t + 1) ** 5000, Rational(2) ** (s**s**s)])
def test_what_cannot_be_handled_is_never_proved_and_never_raises(odd):
    assert isinstance(decide(eq(odd, 1), NOTHING), Undecided | Refuted)


def test_only_one_module_constructs_proofs():
    def constructs(path):
        calls = (node.func for node in ast.walk(ast.parse(path.read_text("utf-8"))) if isinstance(node, ast.Call))
        return any("Proved" in (getattr(call, "id", ""), getattr(call, "attr", "")) for call in calls)

    root = Path(derive.__file__).parent
    assert [path for path in root.rglob("*.py") if constructs(path)] == [root / "prove" / "proof.py"]
