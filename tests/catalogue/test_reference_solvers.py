"""On well-scaled data the optimum reached through the derived dual is CVXPY's and scikit-learn's."""

import cvxpy as cp
import numpy as np
import pytest
from hypothesis import given, settings
from sklearn import datasets, svm
from sklearn.preprocessing import scale

from derive.catalogue import load_problem, names
from derive.duality.dualise import dualise
from derive.numeric.predict import predict
from derive.numeric.run import solve_dual
from derive.properties.strategies import non_separable, separable

QUICK = settings(max_examples=25, derandomize=True, database=None, deadline=None)

generator = np.random.default_rng(11)
N, D = 14, 3
X = generator.normal(size=(N, D)).round(2)
CLEAN = np.where(X @ [1, -2, 1] > 0.2, 1, -1)
NOISY = CLEAN * np.where(np.arange(N) % 5 == 0, -1, 1)
TARGET = (X @ [1, -2, 0.1] + generator.normal(size=N)).round(2)
PRICES = generator.uniform(0.5, 3, N).round(2)
A = X.T
RIGHT = (A @ (PRICES / PRICES.sum())).round(3)
CURVATURE = np.eye(N) + np.outer(PRICES, PRICES).round(4)
SUPPLY, DEMAND = np.array([10, 3, 8]), np.array([1, 2] * 7)

w, b, rho, z, plan = cp.Variable(D), cp.Variable(), cp.Variable(), cp.Variable(N), cp.Variable((D, N))
half = cp.sum_squares(w) / 2
margins = cp.multiply(NOISY, X @ w + b)
hinge = cp.pos(1 - margins)
distances = cp.hstack([cp.sum_squares(x - w) for x in X])
CLASSES, TARGETS, SYSTEM = {"x": X, "y": NOISY}, {"x": X, "y": TARGET}, {"A": A, "b": RIGHT}

# The data, and the problem as a minimisation that CVXPY can take.
MODELS = {
    "hard-margin": ({"x": X, "y": CLEAN}, half, [cp.multiply(CLEAN, X @ w + b) >= 1]),
    "soft-margin": (CLASSES | {"C": 2}, half + 2 * cp.sum(hinge), []),
    "weighted-svm": (CLASSES | {"c": PRICES}, half + PRICES @ hinge, []),
    "no-bias-svm": (CLASSES | {"C": 2}, half + 2 * cp.sum(hinge), [b == 0]),
    "squared-slack": (CLASSES | {"C": 3}, half + 1.5 * cp.sum_squares(hinge), []),
    "squared-hinge": (CLASSES | {"C": 3}, half + 3 * cp.sum_squares(hinge), []),
    "hinge": (CLASSES | {"lambda": 0.1}, 0.1 * half + cp.sum(hinge) / N, []),
    "l1-svm": (CLASSES | {"C": 2}, cp.norm1(w) + 2 * cp.sum(hinge), []),
    "least-squares-svm": (CLASSES | {"gamma": 3}, half + 1.5 * cp.sum_squares(1 - margins), []),
    "nu-svm": (
        {"x": X, "y": CLEAN, "nu": 0.5},
        half - rho / 2 + cp.sum(cp.pos(rho - cp.multiply(CLEAN, X @ w + b))) / N,
        [rho >= 0],
    ),
    "logistic": (CLASSES | {"C": 2}, half + 2 * cp.sum(cp.logistic(-margins)), []),
    "one-class": ({"x": X + 2, "nu": 0.3}, half - rho + cp.sum(cp.pos(rho - (X + 2) @ w)) / (0.3 * N), []),
    "svdd": ({"x": X, "C": 0.3}, rho + 0.3 * cp.sum(cp.pos(distances - rho)), []),
    "enclosing-ball": ({"x": X}, cp.max(distances), []),
    "svr": (TARGETS | {"C": 2, "varepsilon": 0.2}, half + 2 * cp.sum(cp.pos(cp.abs(TARGET - X @ w - b) - 0.2)), []),
    "ridge": (TARGETS | {"lambda": 2}, cp.sum_squares(TARGET - X @ w) + 4 * half, []),
    "lasso": ({"X": X, "y": TARGET, "lambda": 4}, cp.sum_squares(TARGET - X @ w) / 2 + 4 * cp.norm1(w), []),
    "least-norm": (SYSTEM, cp.sum_squares(z), [A @ z == RIGHT]),
    "basis-pursuit": (SYSTEM, cp.norm1(z), [A @ z == RIGHT]),
    "linear-program": (SYSTEM | {"c": PRICES}, PRICES @ z, [A @ z == RIGHT, z >= 0]),
    "quadratic-program": (
        SYSTEM | {"P": CURVATURE, "q": TARGET},
        cp.quad_form(z, CURVATURE) / 2 + TARGET @ z,
        [A @ z <= RIGHT],
    ),
    "maximum-entropy": (SYSTEM, -cp.sum(cp.entr(z)), [A @ z == RIGHT, cp.sum(z) == 1]),
    "transport": (
        {"M": A, "a": SUPPLY, "b": DEMAND},
        cp.sum(cp.multiply(A, plan)),
        [cp.sum(plan, axis=1) == SUPPLY, cp.sum(plan, axis=0) == DEMAND, plan >= 0],
    ),
    "water-filling": ({"alpha": PRICES}, -cp.sum(cp.log(PRICES + z)), [z >= 0, cp.sum(z) == 1]),
    "simplex-projection": ({"v": PRICES}, cp.sum_squares(z - PRICES) / 2, [z >= 0, cp.sum(z) == 1]),
}


def solved(name, data, **options):
    result = solve_dual(dualise(load_problem(name)), data, **options)
    assert result.status == "optimal"
    return result


@pytest.mark.parametrize("name", sorted(set(names()) - {"abstract"}))
def test_the_catalogue_agrees_with_cvxpy(name):
    data, objective, constraints = MODELS[name]
    value = cp.Problem(cp.Minimize(objective), constraints).solve(cp.CLARABEL)
    result = solved(name, data)
    sense = 1 if load_problem(name).sense == "min" else -1
    assert sense * result.primal_value == pytest.approx(value, rel=1e-6, abs=1e-7)
    if "w" in result.variables:
        assert result.variables["w"] == pytest.approx(w.value, abs=1e-3)


@QUICK
@given(separable())
def test_the_hard_margin_agrees_with_cvxpy_on_awkward_sets(data):
    x, y = np.array(data["x"]), np.array(data["y"])
    weights = cp.Variable(x.shape[1])
    value = cp.Problem(cp.Minimize(cp.sum_squares(weights) / 2), [cp.multiply(y, x @ weights + b) >= 1]).solve(
        cp.CLARABEL
    )
    result = solved("hard-margin", data)
    assert result.primal_value == pytest.approx(value, rel=1e-5, abs=1e-7)
    assert result.variables["w"] == pytest.approx(weights.value, abs=2e-3)


@QUICK
@given(separable() | non_separable())
def test_the_soft_margin_agrees_with_svc_on_awkward_sets(data):
    reference = svm.SVC(kernel="linear", C=2, tol=1e-9).fit(data["x"], data["y"])
    result = solved("soft-margin", data | {"C": 2})
    assert result.variables["w"] == pytest.approx(reference.coef_[0], abs=1e-3)
    low, high = result.intervals.get("b", [result.variables["b"]] * 2)
    assert low - 1e-2 <= reference.intercept_[0] <= high + 1e-2


def xor():
    return np.array([[1.0, 1], [-1, -1], [1, -1], [-1, 1]]), np.array([-1, -1, 1, 1])


def rings():
    x, y = datasets.make_circles(60, noise=0.1, factor=0.5, random_state=0)
    return x, 2 * y - 1


def breast_cancer():
    x, y = datasets.load_breast_cancer(return_X_y=True)
    return scale(x[:150]), 2 * y[:150] - 1


@pytest.mark.parametrize("source", [xor, rings, breast_cancer])
@pytest.mark.parametrize(
    ("kernel", "parameters"),
    [("poly", {"degree": 2, "coef0": 1}), ("poly", {"coef0": 0.5}), ("rbf", {}), ("rbf", {"gamma": 0.2})],
)
def test_kernel_machines_agree_with_svc(source, kernel, parameters):
    x, y = source()
    reference = svm.SVC(kernel=kernel, C=5, tol=1e-9, **parameters).fit(x, y)
    result = solved("soft-margin", {"x": x, "y": y, "C": 5}, kernel=kernel, settings=parameters)
    fresh = x + np.random.default_rng(0).normal(scale=0.3, size=x.shape)
    assert predict(result, fresh).decision == pytest.approx(reference.decision_function(fresh), abs=1e-4)


def test_kernel_regression_agrees_with_svr():
    reference = svm.SVR(C=2, epsilon=0.2, tol=1e-9).fit(X, TARGET)
    result = solved("svr", TARGETS | {"C": 2, "varepsilon": 0.2}, kernel="rbf")
    assert predict(result, X + 0.1).decision == pytest.approx(reference.predict(X + 0.1), abs=1e-4)


def test_a_kernel_in_latex_agrees_with_the_one_class_svm():
    reference = svm.OneClassSVM(nu=0.3, gamma=0.25, tol=1e-9).fit(X)
    result = solved("one-class", {"x": X, "nu": 0.3}, kernel=r"\exp(-\|x - z\|^2 / 4)")
    # LIBSVM scales the multipliers to sum to νn.
    assert 0.3 * N * predict(result, X + 0.1).decision == pytest.approx(reference.decision_function(X + 0.1), abs=1e-4)
