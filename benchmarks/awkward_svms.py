"""Small awkward SVMs against their exact answers: dualcheck beside plain SLSQP and scikit-learn's SVC.

The exact answer is a certificate in fractions, which this script checks by the textbook conditions with no code of the
solver's. An answer is wrong if the value, or w, is off by more than 1%, or if it is given for inseparable data.
"""

import argparse
import warnings
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from scipy.optimize import minimize
from sklearn.svm import SVC

from derive.catalogue import load_problem
from derive.duality.dualise import dualise
from derive.numeric.result import Result
from derive.numeric.run import solve_dual

Answer = tuple[float, np.ndarray] | str  # the value and w, or "infeasible" or "failed"


@dataclass(frozen=True)
class Case:
    x: np.ndarray  # of Fractions
    y: np.ndarray
    cost: Fraction | None  # None for the hard margin


def awkward_case(seed: int) -> Case:
    """Features from 1e-6 to 1e6, offsets to 1e8, margins to 1e-7, C from 1e-4 to 1e6, duplicates and ties."""
    random = np.random.default_rng(seed)

    def power(low: int, high: int) -> Fraction:
        return Fraction(10) ** int(random.integers(low, high + 1))

    count, features = int(random.integers(2, 31)), int(random.integers(1, 6))
    x = random.integers(-8, 9, (count, features)).astype(object) * Fraction(1)
    y = np.array([1, -1, *random.choice([-1, 1], count - 2)])
    hard = random.random() < 0.4
    if random.random() < (0.8 if hard else 0.4):
        gap = power(-7, 0) if random.random() < 0.4 else Fraction(1)
        x[:, 0] = y * np.where(random.random(count) < 0.4, gap, abs(x[:, 0]) + gap)
        x[1, 1:] = x[0, 1:]
        if random.random() < 0.5:
            x[:, 0] += x[:, -1] * (features > 1)
    if random.random() < 0.3:
        copies = random.integers(0, count, count // 3)
        x[count - len(copies) :], y[count - len(copies) :] = x[copies], y[copies]
    kind = random.integers(4)
    if kind == 1:
        x = x * power(-6, 6)
    elif kind == 2:
        x = x * np.array([power(-6, 6) for _ in range(features)])
    elif kind == 3:
        x = x + power(2, 8)
    return Case(x, y, None if hard else power(-4, 6))


def by_dualcheck(case: Case, exact: bool = False) -> Result:
    derivation = dualise(PROBLEMS[case.cost is None])
    return solve_dual(derivation, {"x": case.x, "y": case.y, "C": case.cost or 1}, exact=exact)


PROBLEMS = {True: load_problem("hard-margin"), False: load_problem("soft-margin")}


def truth(case: Case) -> Answer:
    result, x, y = by_dualcheck(case, exact=True), case.x, case.y.astype(object)
    if result.witness:
        alpha = result.witness.multipliers["alpha"]
        assert case.cost is None and min(alpha) >= 0 < sum(alpha) and alpha @ y == 0 and not any((alpha * y) @ x)
        return "infeasible"
    assert result.exact, "no certificate"
    alpha, w, b = result.exact.multipliers["alpha"], result.exact.variables["w"], result.exact.variables["b"][()]
    losses = [max(0, 1 - margin) for margin in y * (x @ w + b)]
    assert min(alpha) >= 0 and alpha @ y == 0 and all(w == (alpha * y) @ x)
    assert not any(losses) if case.cost is None else max(alpha) <= case.cost
    value = w @ w / 2 + (case.cost or 0) * sum(losses)
    assert value == sum(alpha) - w @ w / 2
    return float(value), w.astype(float)


def ours(case: Case) -> Answer:
    result = by_dualcheck(case)
    if result.status == "optimal":
        return result.primal_value, result.variables["w"]
    return "infeasible" if result.status == "infeasible" else "failed"


def plain_slsqp(case: Case) -> Answer:
    signed = case.x.astype(float) * case.y[:, None]
    gram, y = signed @ signed.T, case.y.astype(float)
    found = minimize(
        lambda alpha: alpha @ gram @ alpha / 2 - alpha.sum(),
        np.zeros(len(y)),
        jac=lambda alpha: gram @ alpha - 1,
        bounds=[(0, case.cost and float(case.cost))] * len(y),
        constraints={"type": "eq", "fun": lambda alpha: y @ alpha, "jac": lambda alpha: y},
        method="SLSQP",
    )
    return (-found.fun, found.x @ signed) if found.success else "failed"


def svc(case: Case) -> Answer:
    try:
        model = SVC(kernel="linear", C=float(case.cost or 1e20), tol=1e-8, max_iter=10**6)
        model.fit(case.x.astype(float), case.y)
    except ValueError:
        return "failed"
    w = model.coef_[0]
    return "failed" if model.fit_status_ else (np.abs(model.dual_coef_).sum() - w @ w / 2, w)


def mark(answer: Answer, exact: Answer) -> str:
    if isinstance(answer, str) or isinstance(exact, str):
        return "right" if answer == exact else "failed" if answer == "failed" else "wrong"
    # The objective bounds w by sqrt(2 · value), which gives w = 0 a scale too.
    near = (
        abs(answer[0] - exact[0]) <= 0.01 * exact[0] and np.linalg.norm(answer[1] - exact[1]) <= 0.01 * exact[0] ** 0.5
    )
    return "right" if near else "wrong"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1500, help="how many data sets")
    size = parser.parse_args().size
    warnings.simplefilter("ignore")
    solvers = {"dualcheck": ours, "plain SLSQP": plain_slsqp, "SVC, tol 1e-8": svc}
    marks, inseparable = {name: Counter[str]() for name in solvers}, 0
    for seed in range(size):
        case = awkward_case(seed)
        exact = truth(case)
        inseparable += exact == "infeasible"
        for name, solver in solvers.items():
            marks[name][mark(solver(case), exact)] += 1
    print(f"{size} data sets, {inseparable} of them inseparable under the hard margin")
    print(f"{'':14}{'right':>8}{'reports failure':>18}{'wrong in silence':>18}")
    for name, count in marks.items():
        print(f"{name:14}{count['right']:8}{count['failed']:18}{count['wrong']:18}")


if __name__ == "__main__":
    main()
