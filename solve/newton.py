"""Newton's method on the KKT conditions of a smooth convex problem, in its variables and multipliers together.

Neither side is computed from the other. On unscaled data the weights are a sum of multipliers that cancels to the
last digit, and a multiplier such as exp(-80) is beyond a solver of the dual alone.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from solve.arithmetic import NOISE
from solve.program import Progress
from solve.saddle import Saddle
from solve.scaling import balance, typical
from solve.semidefinite import Complementary, scaling_groups

_STEPS = 60
_PATIENCE = 10  # steps near the optimum; one that changes next to nothing counts as three
_NEAR = 1e-4  # a step this short, in the units of the problem, gives candidates

Pair = tuple[np.ndarray, np.ndarray]  # variables and multipliers


@dataclass(frozen=True)
class Smooth:
    """Constraints <= 0, or = 0 where `equal`, and the Lagrangian's derivatives. The matrices are sparse."""

    constraints: Callable[[np.ndarray], np.ndarray]
    jacobian: Callable[[np.ndarray], Any]
    gradient: Callable[[np.ndarray, np.ndarray], np.ndarray]
    hessian: Callable[[np.ndarray, np.ndarray], Any]
    defined: Callable[[np.ndarray], bool]
    equal: np.ndarray
    is_quadratic: bool = False  # then both matrices are constant
    matrices: tuple[slice, ...] = ()  # rows that instead are a packed matrix, which is negative semidefinite

    @cached_property
    def entrywise(self) -> np.ndarray:
        mask = np.ones(len(self.equal), dtype=bool)
        for span in self.matrices:
            mask[span] = False
        return mask


@dataclass(frozen=True)
class _Units:
    """The sizes to expect of the variables, the constraints' values and the multipliers."""

    variables: np.ndarray
    values: np.ndarray
    prices: np.ndarray
    worth: float  # of the objective


def refinements(problem: Smooth, point: np.ndarray, prices: np.ndarray, progress: Progress) -> Iterator[Pair]:
    """Ever better candidates, for the caller to judge. The start says which constraints bind, and steps mend that."""
    if not (problem.defined(point) and np.isfinite(prices).all()):
        return
    jacobian, hessian = problem.jacobian(point), problem.hessian(point, prices)
    units, values = _units(problem, point, prices, jacobian, hessian), problem.constraints(point)
    active = problem.equal | (problem.entrywise & (prices / units.prices > -values / units.values))
    if not len(point):
        yield point, prices * active
        return
    through_origin = problem.constraints(0 * point) == 0
    saddle, faces, patience = None, Counter[bytes](), _PATIENCE
    for count in range(_STEPS):
        progress(f"Newton's method: step {count + 1}")
        prices = prices * (active | ~problem.entrywise)
        if count and not problem.is_quadratic:
            jacobian, hessian, saddle = problem.jacobian(point), problem.hessian(point, prices), None
        cones = _Cones(problem, units, values, prices)
        if saddle is None or problem.matrices:
            scales = np.append(units.variables, units.prices[active]) / units.worth**0.5
            saddle = Saddle(cones.stiffened(hessian, jacobian), jacobian[active], scales)
        step = saddle.solve(-np.append(problem.gradient(point, cones.prices_after(0 * values)), values[active]))
        move = step[: len(point)]
        change = cones.prices_after(jacobian @ move) - prices
        change[active] = step[len(point) :]
        size = np.abs(np.append(move / units.variables, change / units.prices)).max()
        length = next((t for t in 0.5 ** np.arange(30) if problem.defined(point + t * move)), 0)
        if not (length and np.isfinite(size)):
            return
        share, crossing = _first_crossing(problem, units, active, (point, prices), (length * move, length * change))
        point, prices = point + share * length * move, prices + share * length * change
        values = problem.constraints(point)
        if crossing.any():
            active, saddle = active ^ crossing, None
            faces[active.tobytes()] += 1
        elif size < _NEAR:
            signed = _Cones(problem, units, values, prices).admissible
            yield from _snapped(point, signed, units, jacobian[active & through_origin])
            if through_origin[active].all():
                yield 0 * point, signed
            patience -= 3 if size < _NEAR**2 else 1
        if patience <= 0 or faces[active.tobytes()] > 2:
            return


class _Cones:
    """The matrix inequalities at one step. Their multipliers follow from the move, so they only stiffen the Hessian."""

    def __init__(self, problem: Smooth, units: _Units, values: np.ndarray, prices: np.ndarray) -> None:
        self.problem, self.units, self.prices = problem, units, prices
        self.pairs = [
            (span, Complementary(-values[span] / units.values[span], prices[span] / units.prices[span]))
            for span in problem.matrices
        ]

    @property
    def admissible(self) -> np.ndarray:
        prices = np.where(self.problem.equal, self.prices, np.maximum(self.prices, 0))
        for span, pair in self.pairs:
            prices[span] = pair.projected * self.units.prices[span]
        return prices

    def prices_after(self, rise: np.ndarray) -> np.ndarray:
        """When the constraints' values have risen by so much."""
        prices = self.prices.copy()
        for span, pair in self.pairs:
            prices[span] = pair.multiplier_after(rise[span] / self.units.values[span]) * self.units.prices[span]
        return prices

    def stiffened(self, hessian: Any, jacobian: Any) -> Any:
        for span, pair in self.pairs:
            slopes = sparse.diags_array(1 / self.units.values[span]) @ jacobian[span]
            used = np.unique(slopes.indices)
            spread = sparse.eye_array(hessian.shape[0], format="csr")[used]
            block = pair.stiffness(slopes[:, used].T.toarray()) @ slopes[:, used] * self.units.worth
            hessian = hessian + spread.T.tocsr() @ sparse.csr_array(block) @ spread
        return hessian


def _units(problem: Smooth, point: np.ndarray, prices: np.ndarray, jacobian: Any, hessian: Any) -> _Units:
    rows, columns = balance(jacobian, scaling_groups(len(prices), problem.matrices) if problem.matrices else None)
    curvature = typical(hessian.diagonal()[: len(point)] * columns**2)
    reach = typical(point / columns) if point.any() else typical(problem.constraints(point) * rows)
    pull = typical(prices / rows)
    if not prices.any():
        pull = max(typical(problem.gradient(point, prices) * columns), reach * curvature * bool(hessian.nnz))
    if not problem.constraints(0 * point).any():  # the optimum may be the origin, and the start mere noise
        reach = max(reach, _NEAR * pull / curvature)
    if problem.matrices and reach < _NEAR**3 * (offset := typical(problem.constraints(0 * point) * rows)):
        reach = offset
    return _Units(columns * reach, reach / rows, rows * pull, reach * pull)


def _first_crossing(
    problem: Smooth, units: _Units, active: np.ndarray, start: Pair, step: Pair
) -> tuple[float, np.ndarray]:
    """The share of a step after which an idle constraint is violated or a multiplier turns negative, and which."""
    (point, prices), (move, change) = start, step
    before, after = problem.constraints(point), problem.constraints(point + move)
    entering = problem.entrywise & ~active & (after > NOISE * np.abs(point / units.variables).max() * units.values)
    noise = NOISE * np.abs(prices / units.prices).max(initial=0) * units.prices
    leaving = active & ~problem.equal & (prices + change < -noise)
    shares = np.full(len(active), np.inf)
    shares[entering] = -np.minimum(before, 0)[entering] / (after - np.minimum(before, 0))[entering]
    shares[leaving] = np.maximum(prices, 0)[leaving] / np.abs(change[leaving]).clip(min=noise[leaving])
    share = shares.min(initial=1)
    return share, shares <= share * (1 + _NEAR)


def _snapped(point: np.ndarray, prices: np.ndarray, units: _Units, binding: Any) -> Iterator[Pair]:
    """With zero for what may be rounding. A residual is relative to its own terms, so noise alone would fail it."""
    fine, coarse = NOISE / 100, NOISE * 10
    yield _without_noise(point, units.variables, fine), _without_noise(prices, units.prices, fine)
    # Tiny entries may be real. Spare all but those of a binding row that holds nothing else, such as a bound.
    pattern = abs(binding).sign()
    is_noise = pattern @ np.abs(_without_noise(point, units.variables, coarse)) == 0
    yield point * (is_noise @ pattern == 0), prices
    yield _without_noise(point, units.variables, coarse), _without_noise(prices, units.prices, coarse)
    yield _without_noise(point, units.variables, fine), prices


def _without_noise(values: np.ndarray, units: np.ndarray, rounding: float) -> np.ndarray:
    sizes = np.abs(values / units)
    return values * (sizes > rounding * sizes.max(initial=1))
