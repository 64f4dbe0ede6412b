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

matrix, rows = cp.Variable((D, D), symmetric=True), cp.Variable((3, D))
WAVES = generator.normal(size=(D, D, D)).round(1)
FORMS = WAVES + WAVES.transpose(0, 2, 1)
BOWLS = (WAVES @ WAVES.transpose(0, 2, 1)).round(2)
SLOPE, CLASS = np.array([1, -2, 0.5]), np.arange(N) % 3
FIT, FACES = {"A": X, "b": TARGET}, {"a": X, "b": PRICES}
scores, own = X @ rows.T, np.eye(3)[CLASS]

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
    "chebyshev-approximation": (FIT, cp.norm_inf(X @ w - TARGET), []),
    "norm-approximation": (FIT, cp.norm2(X @ w - TARGET), []),
    "chebyshev-centre": (FACES, -rho, [X @ w + rho * np.linalg.norm(X, axis=1) <= PRICES]),
    "log-sum-exp": (FACES, cp.log_sum_exp(X @ w + PRICES), []),
    "inequality-lp": ({"A": X, "b": PRICES, "c": SLOPE}, SLOPE @ w, [X @ w <= PRICES]),
    "covering-ellipsoid": ({"a": X}, -cp.log_det(matrix), [x @ matrix @ x <= 1 for x in X]),
    "d-optimal-design": ({"v": X}, -cp.log_det(A @ cp.diag(z) @ X), [z >= 0, cp.sum(z) == 1]),
    "partition-bound": ({"W": FORMS[0]}, cp.trace(FORMS[0] @ matrix), [cp.diag(matrix) == 1, matrix >> 0]),
    "sdp": (
        {"C": FORMS[0], "A": BOWLS[:2], "b": [3, 4]},
        cp.trace(FORMS[0] @ matrix),
        [cp.trace(BOWLS[0] @ matrix) == 3, cp.trace(BOWLS[1] @ matrix) == 4, matrix >> 0],
    ),
    "inequality-sdp": (
        {"c": -np.trace(FORMS, axis1=1, axis2=2), "G": -BOWLS[0] - np.eye(D), "F": FORMS},
        -np.trace(FORMS, axis1=1, axis2=2) @ w,
        [sum(w[k] * FORMS[k] for k in range(D)) << BOWLS[0] + np.eye(D)],
    ),
    "qcqp": (
        {"P_0": np.eye(D), "q_0": 3 * SLOPE, "P": BOWLS, "q": X[:D], "r": -PRICES[:D]},
        half + 3 * SLOPE @ w,
        [cp.sum_squares(WAVES[k].T @ w) / 2 + X[k] @ w <= PRICES[k] for k in range(D)],
    ),
    "socp": (
        {"f": SLOPE, "A": WAVES, "b": X[:D], "c": X[D : 2 * D] / 10, "d": [4, 5, 6]},
        SLOPE @ w,
        [cp.norm2(WAVES[k] @ w + X[k]) <= X[D + k] @ w / 10 + 4 + k for k in range(D)],
    ),
    "multiclass-svm": (
        {"x": X, "y": CLASS + 1, "C": 2},
        cp.sum_squares(rows) / 2 + 2 * (cp.sum(cp.max(scores + 1 - own, axis=1)) - cp.sum(cp.multiply(own, scores))),
        [],
    ),
}


def solved(name, data, **options):
    result = solve_dual(dualise(load_problem(name)), data, **options)
    assert result.status == "optimal"
    return result


@pytest.mark.parametrize("name", sorted(set(names()) - {"abstract", "norm-minimisation", "partitioning"}))
def test_the_catalogue_agrees_with_cvxpy(name):
    data, objective, constraints = MODELS[name]
    value = cp.Problem(cp.Minimize(objective), constraints).solve(cp.CLARABEL)
    result = solved(name, data)
    sense = 1 if load_problem(name).sense == "min" else -1
    assert sense * result.primal_value == pytest.approx(value, rel=1e-6, abs=1e-7)
    if "w" in result.variables:
        assert result.variables["w"] == pytest.approx((rows if name == "multiclass-svm" else w).value, abs=1e-3)


def test_the_dual_of_partitioning_has_the_value_of_its_relaxation():
    data, objective, constraints = MODELS["partition-bound"]
    bound = cp.Problem(cp.Minimize(objective), constraints).solve(cp.CLARABEL)
    assert solve_dual(dualise(load_problem("partitioning")), data).dual_value == pytest.approx(bound, rel=1e-5)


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
