"""The geometry of a maximum-margin classifier, for every problem that has its structure."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from sympy import Expr, S

from derive.algebra.derivative import derivative
from derive.algebra.expr import Entry, Index, Total, free_indices, fresh, names_in
from derive.algebra.normal import normal
from derive.algebra.substitute import substitute
from derive.duality.derivation import Derivation
from derive.duality.dualise import dualise
from derive.duality.kernels import decision_function
from derive.duality.problem import Constraint, Problem
from derive.properties.trial import TOLERANCE, Property, Trial, require, require_equal, shown


@dataclass(frozen=True)
class Margin:
    """A problem of the form min ½ κ‖w‖² + Σ C_i ξ_i subject to y_i (w·x_i + b) ≥ 1 - ξ_i and ξ_i ≥ 0.

    The fields give the author's names. The bias and the slacks may be absent, and then their names are empty.
    """

    standard: Problem
    samples: str
    labels: str
    weights: str
    bias: str
    bias_sign: int  # -1 where the author writes w·x - b
    slack: str
    multiplier: str
    sample: Index
    curvature: Expr
    price: Expr

    @cached_property
    def hard(self) -> Derivation:
        """The same problem with no slack."""
        slack = Entry(self.slack, self.sample)
        (kept,) = (c for c in self.standard.constraints if c.multiplier == self.multiplier)
        objective = normal(substitute(self.standard.objective, slack, S.Zero), self.standard.symbols)
        relation = substitute(kept.relation, slack, S.Zero)
        used = names_in(objective) | names_in(relation)
        quantities = tuple(quantity for quantity in self.standard.quantities if quantity.name in used)
        return dualise(Problem("min", objective, (Constraint(relation, self.multiplier),), quantities))


def find_margin(derivation: Derivation) -> Margin | None:
    decision, standard = decision_function(derivation), derivation.standard
    if not decision or not decision.labels:
        return None
    symbols = standard.symbols
    rows, features = symbols[decision.samples].axes
    groups = [[v.name for v in standard.variables if v.axes == axes] for axes in ((features,), (), (rows,))]
    if len(groups[0]) != 1 or max(map(len, groups)) > 1 or sum(map(len, groups)) < len(standard.variables):
        return None
    weights, bias, slack = ("".join(group) for group in groups)
    i, k, j = fresh(rows), fresh(features), fresh(rows)
    curvature = normal(derivative(standard.objective, Entry(weights, k), symbols) / Entry(weights, k), symbols)
    price = derivative(standard.objective, Entry(slack, i), symbols) if slack else S.Zero
    if free_indices(curvature) or {weights, bias, slack} & (names_in(curvature) | names_in(price)):
        return None
    objective = curvature / 2 * Total(Entry(weights, k) ** 2, k)
    if slack:
        objective += Total(price * Entry(slack, i), i)
    if curvature == 0 or normal(standard.objective - objective, symbols) != 0:
        return None
    if any([index.size for index in c.indices] != [rows] or c.is_equality for c in standard.constraints):
        return None
    written = {normal(c.expression.xreplace({c.indices[0]: j}), symbols): c.multiplier for c in standard.constraints}
    spare = Entry(slack, j) if slack else S.Zero
    for sign in (1, -1):
        score = Total(Entry(weights, k) * Entry(decision.samples, j, k), k) + (sign * Entry(bias) if bias else 0)
        main = normal(1 - spare - Entry(decision.labels, j) * score, symbols)
        if set(written) == ({main, -spare} if slack else {main}) and len(written) == len(standard.constraints):
            names = (decision.samples, decision.labels, weights, bias)
            return Margin(standard, *names, sign, slack, written[main], i, curvature, price)
    return None


@dataclass(frozen=True)
class _Fit:
    """An optimum in the textbook's terms, worked out from the arrays and not from the derived formulas."""

    y: np.ndarray
    alpha: np.ndarray
    scores: np.ndarray  # w·x_i
    length: float  # ‖w‖²
    b: float
    curvature: float

    @property
    def margins(self) -> np.ndarray:
        return self.y * (self.scores + self.b)


def _fit(margin: Margin, trial: Trial) -> _Fit:
    values = trial.optimum
    y, alpha, curvature = values[margin.labels], values[margin.multiplier], float(trial.value(margin.curvature, values))
    if trial.choice:
        scores = values[trial.choice.form.gram.name] @ (alpha * y) / curvature
        length = (alpha * y) @ scores / curvature
    else:
        w = values[margin.weights]
        scores, length = values[margin.samples] @ w, w @ w
    b = margin.bias_sign * float(values[margin.bias]) if margin.bias else 0.0
    return _Fit(y, alpha, scores, float(length), b, curvature)


def margin_properties(margin: Margin, *, linear: bool) -> list[Property]:
    hard, biased = not margin.slack, bool(margin.bias)
    cases = "α = 0 lies on or beyond the margin, " + (
        "α > 0 on it" if hard else "0 < α < C on it, α = C on or within it"
    )
    weight = "‖w‖²" if margin.curvature == 1 else "‖w‖² times its coefficient"
    table = [
        (True, "cases", cases, _cases),
        (hard and biased, "margin-width", "1/‖w‖ is the distance to the nearest point of each class", _width),
        (hard, "weight-sum", f"{weight} = Σα", _weight_sum),
        (hard and biased, "bias", "b is the same from one support vector, from two, and from the extremes", _bias),
        (not hard, "training-errors", "Σξ is at least the number of training errors", _errors),
        (not hard and linear, "soft-is-hard", "the soft margin equals the hard one once C ≥ max α", _soft_is_hard),
    ]
    found = [Property(name, says, partial(check, margin)) for applies, name, says, check in table if applies]
    if linear:
        says = "data that cannot be separated make the hard margin infeasible, with an exact witness"
        found.append(Property("inseparable", says, partial(_inseparable, margin), at_optimum=False))
    return found


def _prices(margin: Margin, trial: Trial) -> np.ndarray:
    return trial.value(margin.price, trial.given, (margin.sample,)) if margin.slack else np.array(np.inf)


def _cases(margin: Margin, trial: Trial) -> bool:
    fit, price, small = _fit(margin, trial), _prices(margin, trial), TOLERANCE * trial.scale
    state = f"α = {shown(fit.alpha)} and y·f(x) = {shown(fit.margins)}"
    require((fit.alpha >= -small) & (fit.alpha <= price + small), f"α leaves its box: {state}")
    require(fit.margins[fit.alpha < price - small] >= 1 - small, f"a point below the cap is inside the margin: {state}")
    require(fit.margins[fit.alpha > small] <= 1 + small, f"a point with α > 0 is beyond the margin: {state}")
    return True


def _width(margin: Margin, trial: Trial) -> bool:
    fit = _fit(margin, trial)
    if len(set(fit.y)) < 2:
        return False
    require(fit.length > 0, "w = 0 cannot separate two classes")
    distances = np.abs(fit.scores + fit.b) / np.sqrt(fit.length)
    nearest = [distances[fit.y == label].min() for label in (1, -1)]
    require_equal(nearest, 1 / np.sqrt(fit.length), "the distances to the classes and 1/‖w‖ differ", trial.scale)
    return True


def _weight_sum(margin: Margin, trial: Trial) -> bool:
    fit = _fit(margin, trial)
    require_equal(fit.curvature * fit.length, fit.alpha.sum(), "‖w‖² and Σα differ")
    return True


def _bias(margin: Margin, trial: Trial) -> bool:
    fit = _fit(margin, trial)
    if len(set(fit.y)) < 2:
        return False
    support = fit.alpha > TOLERANCE * fit.alpha.max()
    positive, negative = fit.scores[support & (fit.y > 0)], fit.scores[support & (fit.y < 0)]
    require(len(positive) and len(negative), "a class has no support vector")
    formulas = {
        "one support vector": (fit.y - fit.scores)[support],
        "one support vector of each class": -np.add.outer(positive, negative) / 2,
        "the least and greatest scores": -(fit.scores[fit.y > 0].min() + fit.scores[fit.y < 0].max()) / 2,
    }
    for source, b in formulas.items():
        require_equal(b, fit.b, f"b from {source} is not the optimal b", trial.scale)
    return True


def _errors(margin: Margin, trial: Trial) -> bool:
    errors, total = int((_fit(margin, trial).margins <= 0).sum()), trial.optimum[margin.slack].sum()
    require(errors <= total + TOLERANCE * trial.scale, f"there are {errors} errors, but Σξ = {shown(total)}")
    return True


def _hardened(margin: Margin, trial: Trial) -> Trial:
    if not margin.slack:
        return trial
    kept = margin.hard.problem.symbols
    return replace(trial, derivation=margin.hard, data={name: v for name, v in trial.data.items() if name in kept})


def _soft_is_hard(margin: Margin, trial: Trial) -> bool:
    hard = _hardened(margin, trial)
    if hard.result.status != "optimal":
        return False
    alpha = hard.optimum[margin.multiplier]
    if isinstance(margin.price, Entry) and margin.price.name not in hard.data and alpha.max() > 0:
        # The threshold itself is the hardest case. It must be a price that the declarations allow.
        quantity = margin.standard.symbols[margin.price.name]
        if not quantity.high and not (quantity.low and quantity.low.value > 0):
            trial = trial.changed({quantity.name: np.full(trial.shape(quantity.name), alpha.max())})
    if np.any(_prices(margin, trial) < alpha):
        return False
    require(trial.result.status == "optimal", f"with C = max α the soft margin is {trial.result.status}")
    soft, what = trial.optimum, f"with C ≥ max α = {shown(alpha.max())}"
    require_equal(soft[margin.weights], hard.optimum[margin.weights], f"{what}, w is not the hard margin's", hard.scale)
    values = np.array([trial.sense * (trial.result.primal_value or 0), hard.result.primal_value], dtype=float)
    require_equal(values[0], values[1], f"{what}, the value is not the hard margin's", hard.scale)
    return True


def _inseparable(margin: Margin, trial: Trial) -> bool:
    hard = _hardened(margin, trial)
    if hard.result.status == "optimal":
        fit = _fit(replace(margin, slack=""), hard)
        require(fit.margins > 0, f"the hard margin is called optimal, but y·f(x) = {shown(fit.margins)}")
        return False
    witness = hard.result.witness
    if hard.result.status != "infeasible" or witness is None:
        require(False, f"the hard margin is {hard.result.status}, with no witness")
        return False
    weights = witness.multipliers[margin.multiplier]
    signed = weights * trial.exact(margin.labels)
    cancels = not (signed @ trial.exact(margin.samples)).any() and (not margin.bias or signed.sum() == 0)
    require(cancels and min(weights) >= 0 and max(weights) > 0, f"the weights {shown(weights)} prove nothing")
    return True
