import pytest
from sympy import Mul, S, exp, sqrt

import derive.prove
from derive.algebra.build import applied, indicator
from derive.algebra.evaluate import evaluate
from derive.algebra.expr import AllOf, AnyOf, Compare, Entry, Holds, Index, Total
from derive.algebra.quantity import Quantity
from derive.prove import Refuted, Setting, Tested, Undecided, decide, plausible, prove, refute, satisfiable, smt
from derive.prove.argument import argument_for
from derive.prove.logic import claims_of
from tests.algebra.matrices import eye, holds, inv, m, psd, trace
from tests.prove.chapter import CASES, B, G, M, X, Z, a, eq, f, ge, i, n, s, t, x, y, z

NOTHING = Setting(())


def listed(kind):
    return [
        pytest.param(goal, case.setting, id=f"{name} {place}")
        for name, case in CASES.items()
        for place, goal in enumerate(getattr(case, kind))
    ]


@pytest.mark.parametrize(("goal", "setting"), listed("proved"))
def test_it_is_proved(goal, setting):
    assert prove(goal, setting)


@pytest.mark.parametrize(("goal", "setting"), listed("true"))
def test_it_is_proved_or_tested(goal, setting):
    assert prove(goal, setting) or isinstance(refute(goal, setting), Tested)


@pytest.mark.parametrize(("goal", "setting"), listed("false"))
def test_it_is_refuted_exactly_and_has_no_argument(goal, setting):
    assert not plausible(goal, setting)
    found = refute(goal, setting)
    assert evaluate(AllOf(*setting.hypotheses), found.sizes, found.values)
    assert not evaluate(goal, found.sizes, found.values, found.at)
    assert not all(argument_for(claim, setting, thorough=False) for claim in claims_of(goal))


def test_complementary_matrices_can_both_be_nonzero():
    """Few drawn points show that, so it takes the whole search."""
    assert isinstance(refute(AnyOf(eq(trace(Z)), eq(trace(X))), CASES["semidefinite program"].setting), Refuted)


def test_a_proof_says_what_its_matrices_must_be():
    assert prove(eq(M @ inv(M), eye(n)), NOTHING).assuming == ("each inverse exists",)
    assert "symmetric" in prove(psd(Z * 2), Setting((), (psd(Z),))).assuming[0]
    assert prove(psd(B.T @ B), NOTHING).assuming == ()


def test_a_counterexample_says_which_function_it_took():
    setting = Setting((Quantity("x", (n,)), Quantity("z", (n,))))
    found = refute(eq(applied(f, x.whole), applied(f, z.whole)), setting)
    assert (found.left, found.right) == (str(found.values["f(x)"]), str(found.values["f(z)"]))
    assert found.instances[0].startswith("f(u) = ")


def test_one_name_for_functions_of_two_shapes_is_undecided():
    assert isinstance(decide(eq(applied(f, (x * 2).whole), applied(f, (y * 2).whole)), NOTHING), Undecided)


def test_a_function_of_infinity_is_not_proved():
    assert not prove(eq(exp(-indicator(ge(s))), 1), NOTHING)


def test_equal_infinities_do_not_make_their_terms_equal():
    setting = Setting((), (eq(t + indicator(ge(s)), a + indicator(ge(s))),))
    assert isinstance(decide(eq(t, a), setting), Refuted)


def test_a_late_start_is_tested_at_sizes_that_reach_it():
    assert refute(eq(Total(Holds(Compare(i, ">=", 7)) * y[i], i)), NOTHING).sizes == {"m": 7}


@pytest.mark.parametrize("linked", ["in pairs", "all to all"])
def test_a_sum_over_eight_indices_is_refuted(linked):
    at = [Index(f"i{place}", m) for place in range(8)]
    pairs = zip(at[::2], at[1::2], strict=True) if linked == "in pairs" else ((p, q) for p in at for q in at)
    goal = eq(Total(Mul(*(G[p][q] for p, q in pairs), *(y[p] for p in at)), *at), y @ y)
    assert isinstance(decide(goal, NOTHING), Refuted)


@pytest.fixture
def questions(monkeypatch):
    asked, ask = [], smt._ask
    monkeypatch.setattr(smt, "_ask", lambda *question: asked.append(question) or ask(*question))
    return asked


def scalars(*hypotheses):
    return Setting(tuple(Quantity(name, role="variable") for name in "sta"), hypotheses)


def test_linear_equations_in_numbers_need_no_solver(questions):
    setting = scalars(eq(2 * s, a), eq(4 * t, a), eq(s + t, 33))
    assert plausible(eq(s, 22), setting)
    assert not plausible(eq(s, 21), setting)
    assert not satisfiable(scalars(eq(s + t, 33), eq(s + t, 34)))
    assert not questions


def test_equations_in_numbers_are_solved_once(questions):
    setting = scalars(eq(2 * a * s, 5), eq(2 * a * t, 12), eq(s**2 + t**2, 1))
    assert all(plausible(holds(s, "<", bound), setting) for bound in range(1, 9))
    assert not plausible(eq(s, S(5) / 13), setting)
    assert len(questions) <= 3  # two solutions, and that there is no third


def test_a_setting_without_points_is_given_up_once(questions):
    setting = Setting((Quantity("x", (n,), "variable"),), (ge(-sqrt(x @ x + 1)),))
    assert plausible(eq(x), setting)
    asked = len(questions)
    assert not satisfiable(setting)
    assert isinstance(refute(eq(x, z), setting), Undecided)
    assert len(questions) == asked <= 6


def test_a_fault_of_the_prover_is_not_hidden(monkeypatch):
    monkeypatch.setattr(derive.prove, "trial_of", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        plausible(eq(Entry("s")), NOTHING)
