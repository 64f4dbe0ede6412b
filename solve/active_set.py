"""The primal active-set method for small convex quadratic and linear programs, in floats or in fractions."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from solve.arithmetic import NOISE, dot, is_exact, noise, or_one, solutions, zeros
from solve.program import Quadratic, Region

# Slopes as a share of the terms that they sum. A slight one is followed to a bound; only a sure one makes a ray.
_SLIGHT, _SURE = NOISE / 100, NOISE * 100


@dataclass
class Budget:
    """Work left: multiplications in linear solves, and steps, which cost something however small."""

    work: float
    steps: int = 5000

    def spend(self, order: int) -> bool:
        self.work -= order**3
        self.steps -= 1
        return self.work >= 0 and self.steps >= 0


@dataclass(frozen=True)
class Stop:
    """Where the method ended, and why.

    `prices` are the multipliers of the rows. For an empty region they weigh the rows into a contradiction.
    """

    reason: Literal["optimal", "unbounded", "empty", "budget"]
    point: np.ndarray
    prices: np.ndarray
    ray: np.ndarray | None = None


def minimise(program: Quadratic, start: np.ndarray, budget: Budget, tight: np.ndarray | None = None) -> Stop:
    """Minimise from any start. The start's bounds and the `tight` rows are the first guess of what is active."""
    region = program.region
    if region.has_empty_box:
        return Stop("empty", start, zeros(len(region.limits), start))
    start = region.clip(start)
    if _violations(region, start).any() or (tight is not None and tight.any()):
        start = _onto_face(program, start, region.equal if tight is None else region.equal | tight, budget)
    entered = feasible_point(region, start, budget)
    return _descend(program, entered.point, budget) if entered.reason == "optimal" else entered


def feasible_point(region: Region, start: np.ndarray, budget: Budget) -> Stop:
    """From a point of the box to one of the region, by driving to zero the share of its violations that is allowed."""
    violations = _violations(region, start)
    if not violations.any():
        return Stop("optimal", start, zeros(len(region.limits), start))
    # All inequalities are loosened by the worst violation, so that only one of them starts tight.
    violations[~region.equal & (violations > 0)] = max(violations[~region.equal], default=0)
    zero = zeros(1, start)
    lower, upper = np.append(region.lower, zero), np.append(region.upper, np.inf)
    loosened = Region(lower, upper, np.column_stack([region.rows, -violations]), region.limits, region.equal)
    share = np.append(zeros(region.size, start), zero + 1)
    stop = _descend(Quadratic(None, share, loosened), np.append(start, zero + 1), budget)
    if stop.reason != "optimal":
        return Stop("budget", start, stop.prices)
    return Stop("empty" if stop.point[-1] > noise(1000 * share[-1]) else "optimal", stop.point[:-1], stop.prices)


def _row_noise(region: Region, point: np.ndarray) -> Any:
    return 0 if is_exact(point) else 10 * NOISE * (np.abs(region.rows) @ np.abs(point) + np.abs(region.limits))


def _violations(region: Region, point: np.ndarray) -> np.ndarray:
    excess = region.excess(point)
    broken = np.where(region.equal, abs(excess), excess) > _row_noise(region, point)
    return np.where(broken, excess, zeros(len(excess), point))


def _onto_face(program: Quadratic, point: np.ndarray, working: np.ndarray, budget: Budget) -> np.ndarray:
    """The minimum on the guessed face, if it is feasible: a right guess then needs nothing more."""
    region = program.region
    free, rows = np.flatnonzero(~region.at_bound(point)), np.flatnonzero(working)
    if not budget.spend(len(free) + len(rows)):
        return point
    step, prices = _newton_step(program, point, free, rows, _SURE)
    if prices is None:
        return point
    moved = point.copy()
    moved[free] += step
    moved = region.clip(moved)
    return point if _violations(region, moved).any() else moved


def _descend(program: Quadratic, point: np.ndarray, budget: Budget) -> Stop:
    region, point = program.region, point.copy()
    fixed = region.at_bound(point)
    working = region.equal | (region.excess(point) >= -_row_noise(region, point))
    stalls, seen = 0, set()
    while True:
        free, rows = np.flatnonzero(~fixed), np.flatnonzero(working)
        prices = zeros(len(working), point)
        if not budget.spend(len(free) + min(len(rows), 2 * len(free))):
            return Stop("budget", point, prices)
        for level in (_SLIGHT, _SURE):
            step, row_prices = _newton_step(program, point, free, rows, level)
            direction = zeros(len(point), point)
            direction[free] = step
            length, blocker = _first_blocker(region, point, direction, working)
            if blocker is not None or row_prices is not None:
                break
        else:
            return Stop("unbounded", point, prices, direction)
        if blocker is not None and (row_prices is None or length < 1):
            stalls = 0 if length else stalls + 1
            point = region.clip(point + length * direction)
            if blocker < len(point):
                point[blocker] = (region.upper if direction[blocker] > 0 else region.lower)[blocker]
                fixed[blocker] = True
            else:
                working[blocker - len(point)] = True
            continue
        point = region.clip(point + direction)
        prices[rows] = row_prices
        gains = _gains(program, point, prices, fixed)
        face = fixed.tobytes(), working.tobytes(), (point == region.upper).tobytes()
        # Rounding can lead back to a face that was left. Floats can then do no better, and the residuals will judge.
        if not (gains > 0).any() or (face in seen and not is_exact(point) and (stalls <= 2 or stalls > 4 * len(gains))):
            return Stop("optimal", point, prices)
        seen.add(face)
        # After steps of length zero, Bland's rule of the least index keeps the method from cycling.
        released = int(np.argmax(gains > 0 if stalls > 2 else gains))
        if released < len(point):
            fixed[released] = False
        else:
            working[released - len(point)] = False


def _gradient_sizes(program: Quadratic, point: np.ndarray) -> np.ndarray:
    return np.abs(program.linear) + (0 if program.hessian is None else np.abs(program.hessian) @ np.abs(point))


def _gains(program: Quadratic, point: np.ndarray, prices: np.ndarray, fixed: np.ndarray) -> np.ndarray:
    """For each bound and then each row, how steeply the objective falls when it is released."""
    region = program.region
    by_bound = region.descent(point, program.gradient(point) + dot(prices, region.rows))
    by_row = -prices
    if not is_exact(point):
        by_bound = by_bound - _SLIGHT * (_gradient_sizes(program, point) + np.abs(prices) @ np.abs(region.rows))
        lengths = np.abs(region.rows).max(axis=1, initial=0)
        by_row = by_row * lengths - 10 * NOISE * np.abs(prices * lengths).max(initial=0)
    return np.where(np.append(fixed, ~region.equal), np.append(by_bound, by_row), 0)


def _first_blocker(
    region: Region, point: np.ndarray, direction: np.ndarray, working: np.ndarray
) -> tuple[Any, int | None]:
    """How far the point can go, and what stops it: a variable's number, or a row's counted on from there."""
    idle = np.flatnonzero(~working)
    rows = region.rows[idle]
    rates = dot(rows, direction)
    closing = rates > (0 if is_exact(point) else 10 * NOISE * (np.abs(rows) @ np.abs(direction)))
    room = np.maximum(region.limits[idle[closing]] - dot(rows[closing], point), zeros(1, point))
    moving = np.flatnonzero(((direction > 0) & region.capped) | ((direction < 0) & region.floored))
    bounds = np.where(direction[moving] > 0, region.upper[moving], region.lower[moving])
    lengths = np.append((bounds - point[moving]) / direction[moving], room / rates[closing])
    if not len(lengths):
        return None, None
    first = lengths.argmin()
    return lengths[first], int(np.append(moving, len(point) + idle[closing])[first])


def _newton_step(
    program: Quadratic, point: np.ndarray, free: np.ndarray, working: np.ndarray, level: float
) -> tuple[np.ndarray, np.ndarray | None]:
    """The step to the minimum on a face, and the rows' prices. With no minimum: a direction of descent, and None."""
    region = program.region
    rows = region.rows[np.ix_(working, free)]
    shortfall = region.limits[working] - dot(region.rows[working], point)
    hessian = zeros((len(free),) * 2, point) if program.hessian is None else program.hessian[np.ix_(free, free)]
    gradient = program.gradient(point)[free]
    if is_exact(point):
        return _exact_step(hessian, gradient, rows, shortfall)
    # A step that only mends rounding could be blocked at once, for ever.
    shortfall[np.abs(shortfall) <= _row_noise(region, point)[working] / 100] = 0
    return _float_step(hessian, gradient, rows, shortfall, level * _gradient_sizes(program, point)[free])


def _exact_step(
    hessian: np.ndarray, gradient: np.ndarray, rows: np.ndarray, shortfall: np.ndarray
) -> tuple[np.ndarray, np.ndarray | None]:
    count = len(gradient)
    system = np.block([[hessian, rows.T], [rows, zeros((len(rows),) * 2, hessian)]])
    solution, null = solutions(system, np.append(-gradient, shortfall))
    if solution is not None:
        return solution[:count], solution[count:]
    # As the Hessian is semidefinite, the null vectors of the system are flat directions within the face.
    slopes = dot(gradient, null[:count])
    steepest = abs(slopes).argmax()
    return null[:count, steepest] * (-1 if slopes[steepest] > 0 else 1), None


def _float_step(
    hessian: np.ndarray, gradient: np.ndarray, rows: np.ndarray, shortfall: np.ndarray, rounding: np.ndarray
) -> tuple[np.ndarray, np.ndarray | None]:
    lengths = np.sqrt(np.abs(np.diag(hessian)))
    units = 1 / np.where(lengths > 0, lengths, or_one(lengths.max(initial=0)))
    hessian, gradient, rows = hessian * units * units[:, None], gradient * units, rows * units
    step, face = solutions(rows, shortfall)
    assert step is not None
    curvatures, axes = np.linalg.eigh(face.T @ hessian @ face if hessian.any() else np.zeros((face.shape[1],) * 2))
    axes = face @ axes
    flat = curvatures <= NOISE * np.maximum((axes**2).sum(axis=0), curvatures.max(initial=0))
    slopes = axes.T @ (gradient + hessian @ step)
    endless = flat & (np.abs(slopes) > np.linalg.norm(axes, axis=0) * np.linalg.norm(rounding * units))
    if endless.any():
        ray = -axes[:, endless] @ slopes[endless]
        return np.where(np.abs(ray) > 100 * NOISE * np.abs(ray).max(), ray, 0) * units, None
    step -= axes[:, ~flat] @ (slopes[~flat] / curvatures[~flat])
    return step * units, solutions(rows.T, -gradient - hessian @ step)[0]
