"""What a solved learning problem says of its samples, in the terms that a plot needs."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from derive.algebra.expr import names_in
from derive.duality.kernels import decision_function
from derive.numeric.result import Result

_ROUNDING = 1e-6


@dataclass(frozen=True)
class Fit:
    points: np.ndarray
    decision: Callable[[np.ndarray], np.ndarray]
    signs: np.ndarray | None  # of two classes
    targets: np.ndarray | None  # of a regression
    support: np.ndarray  # as a mask; nothing is marked where the model is not sparse
    level: float  # of the decision value at the margin, or the tube's half width; 0 where there is neither
    overshoot: np.ndarray  # as a mask: the samples that pay for passing the level
    names: tuple[str, str]


def fit_of(result: Result) -> Fit | None:
    derivation = result.derivation
    decision = decision_function(derivation)
    if decision is None or result.decision is None or result.status != "optimal":
        return None
    symbols = derivation.standard.symbols
    constraints = [c for c in derivation.standard.constraints if decision.samples in names_in(c.relation)]
    beside = sorted({name for constraint in constraints for name in names_in(constraint.relation)})
    per_sample = [symbols[name] for name in beside if symbols[name].axes == symbols[decision.samples].axes[:1]]
    points = np.asarray(result.data[decision.samples], dtype=float)
    signs = result.data[decision.labels] if decision.labels else None
    targets = next((result.data[q.name] for q in per_sample if q.role == "data" and signs is None), None)

    fitted = result.decision.values(points)
    reached = signs * fitted if signs is not None else fitted if targets is None else np.abs(targets - fitted)
    slacks = sum((result.variables[q.name] for q in per_sample if q.role == "variable"), np.zeros(len(points)))
    support = np.zeros(len(points), dtype=bool)
    is_sparse = not any(constraint.is_equality for constraint in constraints)
    if is_sparse and result.support is not None:
        support[result.support] = True
    # A support vector's constraint is tight, so with its slack it reaches the level exactly.
    levels = (reached + (slacks if targets is None else -slacks))[support]
    noise = _ROUNDING * np.abs(fitted).max()
    level = float(levels.mean()) if levels.size and np.ptp(levels) <= noise < levels.mean() else 0.0
    overshoot = support & (slacks > noise)
    return Fit(points, result.decision.values, signs, targets, support, level, overshoot, result.labels or ("−1", "+1"))
