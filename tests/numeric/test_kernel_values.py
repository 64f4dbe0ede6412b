from fractions import Fraction

import numpy as np
import pytest
from sklearn.metrics import pairwise

from derive.errors import InputError
from derive.numeric.kernels import make_kernel

GENERATOR = np.random.default_rng(3)
LEFT, RIGHT = GENERATOR.uniform(0.1, 2, (5, 3)), GENERATOR.uniform(0.1, 2, (7, 3))
SETTINGS = {"gamma": "0.7", "degree": 4, "coef0": 1.5, "sigma": 2, "c_0": "1/2", "p": 3}


def pairs(function):
    return np.array([[function(a, b) for b in RIGHT] for a in LEFT])


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("linear", pairwise.linear_kernel(LEFT, RIGHT)),
        ("poly", pairwise.polynomial_kernel(LEFT, RIGHT, degree=4, gamma=0.7, coef0=1.5)),
        ("rbf", pairwise.rbf_kernel(LEFT, RIGHT, gamma=0.7)),
        (r"\exp(-\gamma \|x - x'\|^2)", pairwise.rbf_kernel(LEFT, RIGHT, gamma=0.7)),
        (r"e^{-\frac{\|\mathbf{u}-\mathbf{v}\|_2^2}{2\sigma^2}}", pairwise.rbf_kernel(LEFT, RIGHT, gamma=1 / 8)),
        (r"\exp(-(x-z)^T (x-z))", pairwise.rbf_kernel(LEFT, RIGHT, gamma=1)),
        (r"\exp(-\gamma \|x - y\|_1)", pairwise.laplacian_kernel(LEFT, RIGHT, gamma=0.7)),
        (r"\tanh(\gamma x^\top z + c_0)", pairwise.sigmoid_kernel(LEFT, RIGHT, gamma=0.7, coef0=0.5)),
        (r"$K(a, b) = (1 + \langle a, b \rangle)^p$", (1 + LEFT @ RIGHT.T) ** 3),
        (r"(x_i \cdot x_j + 1)^2", (1 + LEFT @ RIGHT.T) ** 2),
        (r"(x'^T x)^2", (LEFT @ RIGHT.T) ** 2),
        (r"\frac{x^T z}{\|x\| \|z\|}", pairwise.cosine_similarity(LEFT, RIGHT)),
        (r"\sum_{k=1}^d \min(x_k, z_k)", pairs(lambda a, b: np.minimum(a, b).sum())),
        (r"\prod_k (1 + x_k x'_k)", pairs(lambda a, b: np.prod(1 + a * b))),
        (r"\frac{1}{\sqrt{1 + \|x - z\|^2}}", pairs(lambda a, b: (1 + (a - b) @ (a - b)) ** -0.5)),
    ],
)
def test_values(spec, expected):
    kernel = make_kernel(spec, SETTINGS)
    np.testing.assert_allclose(kernel.block(LEFT, RIGHT), expected, rtol=1e-12)
    np.testing.assert_allclose(kernel.against(RIGHT)(LEFT[2]), expected[2], rtol=1e-12)
    np.testing.assert_allclose(kernel.diagonal(LEFT), np.diag(kernel.block(LEFT, LEFT)), rtol=1e-12)


def test_defaults_are_those_of_svc():
    parameters = make_kernel("poly", {}, LEFT).parameters
    assert float(parameters["gamma"]) == 1 / (3 * LEFT.var())
    assert (parameters["degree"], parameters["coef0"]) == (3, 0)
    assert float(make_kernel("rbf", {"gamma": "auto"}, LEFT).parameters["gamma"]) == 1 / 3
    assert make_kernel("rbf", {}, np.ones((4, 2))).parameters["gamma"] == 1


@pytest.mark.parametrize("samples", [[[1e8], [1e8 + 1]], [[0.0], [1.0], [1e8]]])
def test_the_gaussian_kernel_survives_offsets_and_outliers(samples):
    gram = make_kernel("rbf", {"gamma": 1}).block(samples, samples)
    np.testing.assert_allclose(gram[:2, :2], [[1, np.exp(-1)], [np.exp(-1), 1]], rtol=1e-13)


def test_exact_values():
    a, b = [Fraction(1, 10), Fraction(2)], [Fraction(3), Fraction(-1, 2)]
    assert make_kernel("poly", {"gamma": 0.1, "degree": 2, "coef0": 1}).exact(a, b) == Fraction(93, 100) ** 2
    assert make_kernel("rbf").exact(a, b) is None


@pytest.mark.parametrize(
    ("spec", "settings", "cause"),
    [
        ("rbf", {"gamma": -1}, "gamma must be positive"),
        ("rbf", {"gamma": "wide"}, "gamma"),
        ("poly", {"degree": 2.5}, "degree must be a whole number"),
        ("poly", {"degree": 0}, "degree must be a whole number"),
        ("gaussian", {}, "linear, poly, rbf"),
        ("", {}, "one formula"),
        ("(x^T z + c)^2", {}, "--set c="),
        ("(x^T z", {}, "cannot be read"),
        ("x - z", {}, "is a vector"),
        ("x z^T", {}, "is a matrix"),
        ("x^T (z + 1)", {}, "different shapes"),
        ("x_k z_k", {}, "needs a sum"),
        (r"\sum_{k=2}^d x_k z_k", {}, "all features"),
        (r"\frac{x^T z}{c}", {"c": 0}, "undefined"),
        ("(x^T z)^{9^{9}}", {}, "exponent"),
        ("((x^T z)^{99})^{99}", {}, "degree"),
        ("x^T z" + " + 1" * 300, {}, "longer than"),
    ],
)
def test_a_bad_kernel_is_refused_with_its_cause(spec, settings, cause):
    with pytest.raises(InputError, match=cause):
        make_kernel(spec, settings)


def test_an_undefined_value_is_refused():
    with pytest.raises(InputError, match="undefined on these samples"):
        make_kernel(r"\frac{x^T z}{\|x\| \|z\|}").block([[0, 0]], [[1, 2]])
