"""Exact points of each problem: dual-feasible stationary points, and optima that are planted and not solved for.

`count` is the range of every index: the number of samples or of inequalities. With `spill`, a stationary point may
break the dual's constraints a little, which shows whether a mutant has loosened them.
"""

from fractions import Fraction
from random import Random

import numpy as np

SPILL = Fraction(1, 8)


def numbers(random: Random, *shape):
    if not shape:
        return Fraction(random.randint(-9, 9), random.choice([1, 1, 2, 3]))
    return np.array([numbers(random, *shape[1:]) for _ in range(shape[0])])


def _positive(random):
    return Fraction(random.randint(1, 9), random.choice([1, 2, 8]))


def _gap(random):
    """Often zero, so that both factors of a slackness condition can vanish."""
    return random.choice([Fraction(0), _positive(random), _positive(random)])


def anywhere(random, point):
    """The same data, with all that is not data drawn afresh."""
    return point | {name: numbers(random, *np.shape(point[name])) for name in point["unknowns"]}


def _balanced(random, signs, cap, spill):
    """Weights between 0 and `cap`, often at either end, whose sum with the signs is zero."""
    shares = [0, 0, 1, 1, Fraction(1, 2), Fraction(1, 3), Fraction(3, 4), *([-SPILL, 1 + SPILL] if spill else [])]
    balance = not spill or random.random() < 0.6
    while True:
        weights = np.array([cap * random.choice(shares) for _ in signs])
        if not balance:
            return weights
        last = random.randrange(len(signs))
        weights[last] -= signs[last] * (weights @ signs)
        if 0 <= weights[last] <= cap:
            return weights


def classifier(random, spill=False):
    count, features, cost = random.randint(2, 5), random.randint(1, 3), _positive(random)
    y = np.array([Fraction(label) for label in random.sample([1, -1, *random.choices([1, -1], k=count - 2)], count)])
    x, alpha = numbers(random, count, features), _balanced(random, y, cost, spill)
    data = {"count": count, "x": x, "y": y, "C": cost, "new": numbers(random, features)}
    variables = {"w": (alpha * y) @ x, "b": numbers(random), "xi": numbers(random, count)}
    return data | variables | {"alpha": alpha, "mu": cost - alpha, "unknowns": [*variables, "alpha", "mu"]}


def _classifier_optimum(random, soft):
    """Choose w, b and margins that suit the multipliers, then place the samples so that w is stationary."""
    while True:
        point = classifier(random)
        x, y, alpha, w, b = (point[name] for name in ("x", "y", "alpha", "w", "b"))
        away = [1 if share == 0 else -1 if soft and share == 1 else 0 for share in alpha / point["C"]]
        margins = np.array([1 + way * _gap(random) for way in away])
        if w @ w == 0 or alpha @ margins <= 0:
            continue
        scale = (w @ w) / (alpha @ margins)
        alpha, cost = scale * alpha, scale * point["C"]
        x = x + np.outer(y * margins - b - x @ w, w) / (w @ w)
        xi = np.array([max(Fraction(0), 1 - margin) for margin in margins])
        return point | {"x": x, "alpha": alpha, "C": cost, "mu": cost - alpha, "xi": xi}


def hard_optimum(random):
    return _classifier_optimum(random, soft=False)


def soft_optimum(random):
    return _classifier_optimum(random, soft=True)


def regression(random, spill=False):
    count, features, cost = random.randint(2, 5), random.randint(1, 3), _positive(random)
    alpha, alpha_star = np.split(_balanced(random, np.array([1] * count + [-1] * count, object), cost, spill), 2)
    x = numbers(random, count, features)
    data = {"count": count, "x": x, "y": numbers(random, count), "C": cost, "epsilon": _positive(random)}
    unknowns = {"w": (alpha - alpha_star) @ x, "b": numbers(random), "alpha": alpha, "alpha_star": alpha_star}
    unknowns |= {"mu": cost - alpha, "mu_star": cost - alpha_star}
    unknowns |= {"xi": numbers(random, count), "xi_star": numbers(random, count)}
    return data | unknowns | {"new": numbers(random, features), "unknowns": list(unknowns)}


def regression_optimum(random):
    """Choose the multipliers, then the targets that suit them."""
    point = regression(random)
    cost, tube, net = point["C"], point["epsilon"], point["alpha"] - point["alpha_star"]

    def residual(weight):
        if weight == 0:
            return tube * Fraction(random.randint(-2, 2), 2)
        return (1 if weight > 0 else -1) * (tube + (_gap(random) if abs(weight) == cost else 0))

    def above_zero(values):
        return np.maximum(values, Fraction(0))

    residuals = np.array([residual(weight) for weight in net])
    alpha, alpha_star = above_zero(net), above_zero(-net)
    point |= {"alpha": alpha, "alpha_star": alpha_star, "mu": cost - alpha, "mu_star": cost - alpha_star}
    point |= {"xi": above_zero(residuals - tube), "xi_star": above_zero(-residuals - tube)}
    return point | {"y": point["x"] @ point["w"] + point["b"] + residuals}


def _multipliers(random, count, spill):
    return np.array([_gap(random) - (SPILL if spill else 0) for _ in range(count)])


def _complement(random, multipliers):
    return np.array([Fraction(0) if multiplier else _gap(random) for multiplier in multipliers])


def quadratic(random, spill=False):
    count, size = random.randint(1, 3), random.randint(1, 3)
    root, a, x = numbers(random, size, size), numbers(random, count, size), numbers(random, size)
    p, lam = root.T @ root + np.eye(size, dtype=int) * _positive(random), _multipliers(random, count, spill)
    data = {"count": count, "P": p, "A": a, "q": -p @ x - a.T @ lam, "b": numbers(random, count)}
    return data | {"x": x, "lambda": lam, "unknowns": ["x", "lambda"]}


def quadratic_optimum(random):
    point = quadratic(random)
    return point | {"b": point["A"] @ point["x"] + _complement(random, point["lambda"])}


def linear(random, spill=False):
    count, rows = random.randint(1, 4), random.randint(1, 3)
    a, nu, lam = numbers(random, rows, count), numbers(random, rows), _multipliers(random, count, spill)
    data = {"count": count, "A": a, "c": lam - a.T @ nu, "b": numbers(random, rows)}
    return data | {"x": numbers(random, count), "lambda": lam, "nu": nu, "unknowns": ["x", "lambda", "nu"]}


def linear_optimum(random):
    point = linear(random)
    x = _complement(random, point["lambda"])
    return point | {"x": x, "b": point["A"] @ x}
