import mpmath
import numpy as np
import pytest

from derive.numeric.kernel_mercer import mercer
from derive.numeric.kernels import make_kernel


@pytest.mark.parametrize(
    "spec",
    [
        "linear",
        "poly",
        "rbf",
        r"(1 + x^T z)^3 + 2 \exp(-\|x - z\|^2 / 2)",
        r"\exp(x^T z)",
        r"\exp(-\|x - z\|)",
        r"\exp(-\|x - z\|_1)",
        r"\frac{x^T z}{\|x\| \|z\|}",
        r"\frac{1}{1 + \|x - z\|^2}",
        r"\prod_k (1 + x_k z_k)",
    ],
)
def test_closure_rules_prove_a_kernel(spec):
    kernel = make_kernel(spec)
    assert mercer(kernel).verdict == "proved"
    points = np.random.default_rng(0).normal(size=(30, 3))
    spectrum = np.linalg.eigvalsh(kernel.block(points, points))
    assert spectrum[0] > -1e-12 * spectrum[-1]


@pytest.mark.parametrize(
    ("spec", "function"),
    [
        (r"\tanh(x^T z)", lambda a, b: mpmath.tanh(a @ b)),
        (r"\tanh(x^T z + 1)", lambda a, b: mpmath.tanh(a @ b + 1)),
        (r"(x^T z - 1)^2", lambda a, b: (a @ b - 1) ** 2),
        (r"-x^T z", lambda a, b: -a @ b),
        (r"\|x - z\|^2", lambda a, b: (a - b) @ (a - b)),
        (r"\exp(\|x - z\|^2)", lambda a, b: mpmath.exp((a - b) @ (a - b))),
        (r"\exp(-\|x + z\|^2)", lambda a, b: mpmath.exp(-(a + b) @ (a + b))),
        (r"\exp(-\|x - z\|^4)", lambda a, b: mpmath.exp(-(((a - b) @ (a - b)) ** 2))),
        (r"\|x\| + \|z\|", lambda a, b: mpmath.sqrt(a @ a) + mpmath.sqrt(b @ b)),
        (r"|x^T z|", lambda a, b: abs(a @ b)),
    ],
)
def test_a_witness_has_a_negative_quadratic_form(spec, function):
    found = mercer(make_kernel(spec))
    assert found.verdict == "wrong"
    with mpmath.workdps(60):
        points = [np.array([mpmath.mpf(t.numerator) / t.denominator for t in p]) for p in found.witness.points]
        weighted = list(zip(found.witness.vector, points, strict=True))
        value = sum(s * t * function(a, b) for s, a in weighted for t, b in weighted)
    assert value < 0
    assert found.witness.value == pytest.approx(float(value))


def test_the_witness_against_tanh_can_be_checked_by_hand():
    found = mercer(make_kernel(r"\tanh(x^T x')"))
    assert len(found.witness.points) == 2
    assert "vᵀKv" in found.reason


def test_asymmetry_is_a_failure():
    found = mercer(make_kernel(r"\|x\|^2 (x^T z)"))
    assert (found.verdict, found.witness.vector) == ("wrong", None)
    assert found.witness.gram[0][1] != found.witness.gram[1][0]


@pytest.mark.parametrize("spec", [r"\sum_k \cos(x_k - z_k)", r"\|x\|^2 + \|z\|^2 - \|x - z\|^2"])
def test_a_kernel_that_no_rule_covers_is_only_tested(spec):
    found = mercer(make_kernel(spec))
    assert found.verdict == "tested"
    assert found.matrices > 100


def test_samples_confine_the_search():
    intersection = make_kernel(r"\sum_k \min(x_k, z_k)")
    histograms = np.random.default_rng(1).uniform(0, 1, (40, 5))
    assert mercer(intersection).verdict == "wrong"
    assert mercer(intersection, histograms).verdict == "tested"
    assert mercer(intersection, histograms - 1).verdict == "wrong"
