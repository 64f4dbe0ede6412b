"""What a fitted model says of new samples, and which of the old ones it rests on."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import sympy
from numpy.typing import ArrayLike

from derive.algebra.expr import Entry, free_indices, fresh, names_in, size
from derive.algebra.normal import normal
from derive.duality.kernels import Decision
from derive.errors import InputError
from derive.numeric.data.sparse import as_rows
from derive.numeric.kernel_model import Kernelised
from derive.numeric.model import Model, Point
from derive.numeric.result import Result
from derive.numeric.structure import differentiated

_NEW = fresh(size("#new"))
_ROWS_AT_ONCE = 256


@dataclass(frozen=True)
class Prediction:
    """The decision value d of each sample. The other fields are None for regression."""

    decision: np.ndarray
    hard: np.ndarray | None = None  # +1 where d >= 0, else -1
    soft: np.ndarray | None = None  # d clipped to [-1, 1]
    labels: tuple[str, ...] | None = None  # `hard` in the user's own words


def predict(result: Result, samples: ArrayLike) -> Prediction:
    """One sample a row."""
    if result.status != "optimal":
        raise InputError(f"there is nothing to predict with: the problem's status is {result.status}")
    if result.decision is None:
        raise InputError("the problem fits no function of a sample, so there is nothing to predict")
    try:
        points = as_rows(samples)
    except (TypeError, ValueError):
        raise InputError("the new samples are not a rectangular array of real numbers") from None
    if points.ndim != 2 or points.shape[1] != result.decision.features:
        raise InputError(f"each new sample must be a row of {result.decision.features} features")
    with np.errstate(invalid="ignore"):
        finite = (0 * points).sum((1,)) == 0
    if not finite.all():
        raise InputError(f"new sample {np.argmin(finite) + 1} is not finite")
    values = result.decision.values(points)
    if not result.decision.classifies:
        return Prediction(values)
    hard = np.where(values >= 0, 1, -1)
    names = result.labels or ("-1", "1")
    return Prediction(values, hard, np.clip(values, -1, 1), tuple(names[sign > 0] for sign in hard.tolist()))


@dataclass(frozen=True)
class Fitted:
    values: Callable[[np.ndarray], np.ndarray]
    norm: float  # of the weights, in feature space


def linear_function(model: Model, decision: Decision, point: Point) -> Fitted:
    new = decision.point
    rows = {e: Entry(new.name, _NEW, *e.indices) for e in decision.expression.atoms(Entry) if e.name == new.name}
    function = model.compile([(decision.expression.xreplace(rows), (_NEW,))])
    slope = differentiated((decision.expression, ()), new.name, (*model.symbols, new))
    (weights,) = model.evaluate([slope], point | {new.name: np.zeros(model.shape(slope))})
    return Fitted(lambda points: function(point | {new.name: points})[0], float(np.linalg.norm(weights)))


def kernel_function(model: Model, kernelised: Kernelised, point: Point) -> Fitted:
    """The decision function is affine in the kernel's values, and only support vectors have a weight."""
    form, kernel, samples = kernelised.form, kernelised.kernel, model.data[kernelised.form.samples]
    symbols = (*model.symbols, form.cross, form.own)
    slopes = [differentiated((form.decision, ()), quantity.name, symbols) for quantity in (form.cross, form.own)]
    origin = point | {form.cross.name: np.zeros(len(samples)), form.own.name: np.zeros(())}
    weights, own_weight, constant = model.evaluate([*slopes, (form.decision, ())], origin)
    used = np.flatnonzero(weights)

    def values(points: np.ndarray) -> np.ndarray:
        total = constant + (own_weight * kernel.diagonal(points) if own_weight else np.zeros(len(points)))
        if len(used):
            rows = kernel.against(samples[used])
            for first in range(0, len(points), _ROWS_AT_ONCE):
                total[first : first + _ROWS_AT_ONCE] += rows(points[first : first + _ROWS_AT_ONCE]) @ weights[used]
        return total

    return Fitted(values, float(np.sqrt(max(weights @ (model.data[form.gram.name] @ weights), 0))))


def support_vectors(model: Model, decision: Decision, point: Point) -> np.ndarray | None:
    """The samples with a nonzero multiplier in the formula for the weights."""
    derivation = model.derivation
    symbols = derivation.standard.symbols
    formulas = [m.expression for m in derivation.minimisers if decision.samples in names_in(m.expression)]
    names = {name for formula in formulas for name in names_in(formula) if name in model.multipliers.shapes}
    arrays = [point[name] != 0 for name in names if symbols[name].axes == symbols[decision.samples].axes[:1]]
    return np.flatnonzero(np.any(arrays, axis=0)) if arrays else None


def margin_level(model: Model, decision: Decision, point: Point) -> float | None:
    """The decision value that a classifier's constraint asks of a sample without slack: 1, or a variable."""
    standard = model.derivation.standard
    holding = [c for c in standard.constraints if {decision.samples, decision.labels} <= names_in(c.relation)]
    if not holding:
        return None
    terms = sympy.Add.make_args(normal(holding[0].expression, standard.symbols))
    level = sympy.Add(*(term for term in terms if not free_indices(term)))
    scale = next(term for term in terms if decision.samples in names_in(term)).as_coeff_Mul()[0]
    return None if level == 0 else abs(float(model.evaluate([(level / scale, ())], point)[0]))
