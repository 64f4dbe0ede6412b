"""The primal and dual values along a solver's path."""

from collections.abc import Sequence

import numpy as np

from derive.numeric.model import Model, Point, flat
from derive.numeric.recovery import Recovery
from derive.numeric.residuals import dual_families, objectives, primal_families
from derive.numeric.result import History
from solve.solution import Family

_MOST_POINTS = 60
_FEASIBLE = 1e-7


def history(model: Model, iterates: Sequence[Point], end: tuple[float, float]) -> History:
    """Only feasible points are counted, so that each value is a true bound on the optimum."""
    if not iterates:
        return ()
    chosen = np.unique(np.linspace(0, len(iterates) - 1, min(len(iterates), _MOST_POINTS)).round().astype(int))
    with np.errstate(all="ignore"):
        return (*(_bounds(model, iterates[number]) for number in chosen), end)


def _bounds(model: Model, multipliers: Point) -> tuple[float, float]:
    recovery, (primal, dual) = Recovery(model), objectives(model)
    point = recovery.from_stationarity(multipliers)
    if not all(np.isfinite(array).all() for array in point.values()):
        return np.nan, np.nan
    below = float(model.evaluate([dual], point)[0]) if _met(dual_families(model, point)) else np.nan
    if not recovery.is_possible:
        return np.nan, below
    point = recovery.with_ample_slacks(recovery.recover(multipliers).point)
    for candidate in (point, _stretched(model, point)):
        if _met(primal_families(model, candidate)):
            return float(model.evaluate([primal], candidate)[0]), below
    return np.nan, below


def _met(families: list[Family]) -> bool:
    return all((family.violations <= _FEASIBLE * family.sums.sizes).all() for family in families)


def _stretched(model: Model, point: Point) -> Point:
    """The least multiple of the point that might be feasible: a separating plane, scaled up to the margin."""
    at_zero, at_point = (
        flat(model.evaluate(model.constraints, {name: factor * array for name, array in point.items()}), model.like)
        for factor in (0, 1)
    )
    falling = at_point < at_zero
    factor = (at_zero[falling] / (at_zero - at_point)[falling]).max(initial=1)
    return {name: factor * array for name, array in point.items()}
