"""Changes to the data whose effect on the optimum is known in advance."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from itertools import pairwise

import numpy as np

from derive.algebra.expr import Total, names_in
from derive.duality.derivation import Derivation
from derive.duality.kernels import KernelForm, NoKernel, kernelise
from derive.properties.duality import require_all
from derive.properties.margin import Margin
from derive.properties.trial import TOLERANCE, Property, Trial, Values, require, require_equal, shown


def symmetry_properties(derivation: Derivation, margin: Margin | None) -> list[Property]:
    found: list[Property] = []
    data = [quantity for quantity in derivation.problem.quantities if quantity.role == "data"]
    if any(quantity.picks or quantity.classes_of for quantity in data):
        return []  # blocks and classes have an order of their own
    if any(quantity.axes for quantity in data):
        found.append(Property("reordering", "reordering the data only reorders the optimum", partial(_reorder, margin)))
    try:
        rotate = partial(_rotate, kernelise(derivation), margin)
        found.append(Property("rotation", "rotating the samples only rotates the optimum", rotate))
    except NoKernel:
        pass
    if margin is None:
        return found
    # A price that depends on the class, the sample or their number changes along with them.
    costs = margin.price + margin.curvature
    if margin.bias and margin.samples not in names_in(costs):
        found.append(Property("shift", "shifting the samples moves only b", partial(_shift, margin)))
    if margin.labels not in names_in(costs):
        found.append(Property("label-flip", "flipping the labels negates w and b", partial(_flip, margin)))
    if not costs.has(margin.sample.size, Total):
        says = "dropping a point with α = 0 keeps w and the value, and b stays optimal"
        found.append(Property("dropped-point", says, partial(_drop, margin)))
    return found


def _require_optimal(old: Trial, new: Trial, expected: Values, margin: Margin | None, change: str) -> bool:
    """The old optimum, changed as `expected`, is an optimum of the new instance; a margin's w is the only one."""
    if new.result.status == "inaccurate" and margin is None:
        return False
    require(new.result.status == "optimal", f"after {change} the problem is {new.result.status}")
    problem, values, scale = old.formulas.problem, new.given | expected, old.scale + new.scale
    best = new.value(problem.objective, new.optimum)
    require_equal(best, old.value(problem.objective, old.optimum), f"{change} changed the value", scale)
    require_all(new, [constraint.relation for constraint in problem.constraints], values, f"after {change}", scale)
    require_equal(new.value(problem.objective, values), best, f"after {change} the old optimum is not optimal", scale)
    if margin:
        require_equal(new.optimum[margin.weights], values[margin.weights], f"after {change} w is unexpected", scale)
    return True


def _selected(trial: Trial, take: Callable[[str, np.ndarray], np.ndarray]) -> tuple[Trial, Values]:
    """The same selection of entries, made in the data and in the optimum."""
    symbols = trial.derivation.problem.symbols
    data = {name: take(name, np.array(value, dtype=object)) for name, value in trial.data.items() if name in symbols}
    return trial.changed(data), {name: take(name, value) for name, value in trial.result.variables.items()}


def _reorder(margin: Margin | None, trial: Trial) -> bool:
    symbols, generator = trial.derivation.standard.symbols, trial.random("order")
    orders = {axis: generator.permutation(trial.instance.sizes[axis]) for axis in sorted(trial.instance.sizes, key=str)}

    def take(name: str, array: np.ndarray) -> np.ndarray:
        return array[np.ix_(*(orders[axis] for axis in symbols[name].axes))] if array.ndim else array

    return _require_optimal(trial, *_selected(trial, take), margin, "reordering")


def _drop(margin: Margin, trial: Trial) -> bool:
    alpha, symbols = trial.optimum[margin.multiplier], trial.derivation.standard.symbols
    idle = np.flatnonzero(alpha <= TOLERANCE**2 * alpha.max())
    if not len(idle) or len(alpha) < 2:
        return False
    point = int(trial.random("drop").choice(idle))

    def take(name: str, array: np.ndarray) -> np.ndarray:
        return np.delete(array, point, axis=0) if symbols[name].axes[:1] == (margin.sample.size,) else array

    return _require_optimal(trial, *_selected(trial, take), margin, f"dropping point {point + 1}")


def _rotate(form: KernelForm, margin: Margin | None, trial: Trial) -> bool:
    samples = trial.exact(form.samples)
    order = trial.random("rotation").permutation(samples.shape[1])
    # Exact, so that ties and dependent rows survive it. On a line, the only such map is the reflection.
    turn = np.array(-np.eye(len(order), dtype=int), dtype=object)
    for a, b in pairwise(order):
        turn[[a, b]] = np.array([[3, -4], [4, 3]]) * Fraction(1, 5) @ turn[[a, b]]
    variables = trial.result.variables
    if any(variables[name].ndim != 1 for name in form.hidden if name in variables):
        return False
    expected = {name: v @ turn.astype(float) if name in form.hidden else v for name, v in variables.items()}
    return _require_optimal(trial, trial.changed({form.samples: samples @ turn}), expected, margin, "a rotation")


def _shift(margin: Margin, trial: Trial) -> bool:
    samples, variables = trial.exact(margin.samples), dict(trial.result.variables)
    shift = trial.random("shift").integers(-9, 10, samples.shape[1])
    variables[margin.bias] = variables[margin.bias] - margin.bias_sign * variables[margin.weights] @ shift
    moved = trial.changed({margin.samples: samples + shift.astype(object)})
    return _require_optimal(trial, moved, variables, margin, f"a shift by {shown(shift)}")


def _flip(margin: Margin, trial: Trial) -> bool:
    negated = (margin.weights, margin.bias)
    expected = {name: -value if name in negated else value for name, value in trial.result.variables.items()}
    flipped = trial.changed({margin.labels: -trial.given[margin.labels]})
    return _require_optimal(trial, flipped, expected, margin, "flipping the labels")
