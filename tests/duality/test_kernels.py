import pytest
from sympy import Rational

from derive.algebra.expr import Entry, Index, Total, names_in, size
from derive.algebra.normal import vanishes
from derive.catalogue import load_problem
from derive.duality.dualise import dualise
from derive.duality.kernels import NoKernel, decision_function, kernelise
from tests.catalogue.notes import problem_from

i, j, k = Index("i", size("n")), Index("j", size("n")), Index("k", size("d"))
HALF = Rational(1, 2)
ALPHA, B, OWN, CROSS, GRAM = Entry("alpha", i), Entry("b"), Entry("K_own"), Entry("K_new", i), Entry("K", i, j)
SCORE = Total(Entry("w", k) * Entry("x_new", k), k)
LABELLED = r"Let $x_i \in \mathbb{R}^d$ and $y_i \in \{-1, 1\}$ for $i = 1, \dots, n$. "


def form_of(weight):
    return Total(weight * weight.xreplace({i: j}) * GRAM, i, j)


@pytest.mark.parametrize(
    ("name", "objective", "decision"),
    [
        (
            "soft-margin",
            Total(ALPHA, i) - HALF * form_of(ALPHA * Entry("y", i)),
            Total(ALPHA * Entry("y", i) * CROSS, i) + B,
        ),
        ("one-class", -HALF * form_of(ALPHA), Total(ALPHA * CROSS, i) - Entry("rho")),
        (
            "svdd",
            Total(ALPHA * Entry("K", i, i), i) - form_of(ALPHA),
            Entry("T") - OWN + 2 * Total(ALPHA * CROSS, i) - form_of(ALPHA),
        ),
    ],
)
def test_k_takes_the_place_of_inner_products(name, objective, decision):
    form = kernelise(dualise(load_problem(name)))
    assert vanishes(form.dual.objective - objective, form.quantities)
    assert vanishes(form.decision - decision, form.quantities)


@pytest.mark.parametrize("name", ["hard-margin", "hinge", "nu-svm", "svr", "ridge", "logistic", "least-squares-svm"])
def test_no_sample_or_weight_is_left(name):
    form = kernelise(dualise(load_problem(name)))
    parts = [form.dual.objective, form.objective, form.decision, *(c.relation for c in form.constraints)]
    assert form.hidden == ("w",)
    assert not {"x", "w"} & set().union(*map(names_in, parts))


@pytest.mark.parametrize(
    ("name", "expected", "labels"),
    [
        ("nu-svm", SCORE + B, "y"),
        ("logistic", SCORE + B, "y"),
        ("no-bias-svm", SCORE, "y"),
        ("svr", SCORE + B, ""),
        ("ridge", SCORE, ""),
        ("one-class", SCORE - Entry("rho"), ""),
    ],
)
def test_the_decision_function(name, expected, labels):
    derivation = dualise(load_problem(name))
    found = decision_function(derivation)
    assert vanishes(found.expression - expected, derivation.standard.symbols | {found.point.name: found.point})
    assert found.labels == labels


@pytest.mark.parametrize("name", ["linear-program", "transport", "water-filling"])
def test_a_plain_program_has_no_decision_function(name):
    assert decision_function(dualise(load_problem(name))) is None


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("lasso", "a constraint of the dual uses single coordinates of X"),
        ("l1-svm", "single coordinates of x"),
        ("quadratic-program", "the dual objective uses single coordinates"),
        ("water-filling", "no family of sample vectors"),
        ("abstract", "no closed form"),
    ],
)
def test_refusals_give_the_reason(name, reason):
    with pytest.raises(NoKernel, match=reason):
        kernelise(dualise(load_problem(name)))


@pytest.mark.parametrize(
    "primal",
    [
        r"$$\min_{w, b} \frac12 \|w\|^2 \text{ s.t. } y_i (w^T x_i + b) \ge 1, \quad w \ge 0$$",
        r"Let $v \in \mathbb{R}^d$. $$\min_{w, b} \frac12 \|w - v\|^2 \text{ s.t. } y_i (w^T x_i + b) \ge 1$$",
        r"$$\min_{w, b} \frac{1}{d} \|w\|^2 \text{ s.t. } y_i (w^T x_i + b) \ge 1$$",
    ],
)
def test_an_svm_that_sees_single_features_is_refused(primal):
    with pytest.raises(NoKernel, match="not only inner products"):
        kernelise(dualise(problem_from(LABELLED + primal)))
