"""The variables in which the Lagrangian is linear, from feasibility and complementary slackness together.

Slacks, of which each constraint holds at most one, are eliminated first. What is left is a small system in the
shared variables, such as a bias.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from solve.active_set import Budget, feasible_point, minimise
from solve.arithmetic import NOISE, dot, is_exact, solutions, zeros
from solve.program import Quadratic, Region

_WORK = 2e9


@dataclass(frozen=True)
class Affine:
    """The constraints offset + shared @ u + weight * t[owner] <= 0, one a row. A row with no slack has weight 0."""

    offset: np.ndarray
    shared: np.ndarray
    owner: np.ndarray
    weight: np.ndarray
    slacks: int


@dataclass(frozen=True)
class Completion:
    shared: np.ndarray
    slacks: np.ndarray
    intervals: dict[int, tuple[float, float]]  # for those of the ranged variables that are not unique


def complete(system: Affine, tight: np.ndarray, ranged: list[int]) -> Completion:
    """A solution with equality on the `tight` rows. Each `ranged` variable is kept away from the ends of its range.

    Where there is no solution the answer is merely near one, and the residuals will show it.
    """
    owned = system.weight.astype(bool)
    pivots = _pivot_rows(system, tight & owned)
    pivot_of = np.full(system.slacks + 1, -1)
    pivot_of[system.owner[pivots]] = pivots
    pivot = np.where(owned, pivot_of[system.owner], -1)

    table = np.column_stack([system.shared, system.offset])
    others = np.flatnonzero((pivot >= 0) & (pivot != np.arange(len(pivot))))
    reduced = table[others] - (system.weight[others] / system.weight[pivot[others]])[:, None] * table[pivot[others]]
    reduced, binding = np.vstack([table[~owned], reduced]), np.append(tight[~owned], tight[others])
    shared, intervals = _central_solution(reduced[:, :-1], -reduced[:, -1], binding, ranged)

    slacks = zeros(system.slacks, system.offset)
    # A slack that no tight row holds costs nothing: it takes the value that its most demanding row asks for.
    for rows in (np.flatnonzero(owned & (pivot < 0)), pivots):
        needs = -_sums(system.offset[rows], system.shared[rows], shared) / system.weight[rows]
        order = np.arange(len(rows)) if rows is pivots else np.argsort(np.where(system.weight[rows] < 0, needs, -needs))
        slacks[system.owner[rows[order]]] = needs[order]
    # Rounding may leave a slack just past a plain bound, where no other term could excuse it.
    plain = np.flatnonzero(owned & ~system.shared.astype(bool).any(axis=1) & (system.offset == 0))
    past = plain[system.weight[plain] * slacks[system.owner[plain]] > 0]
    slacks[system.owner[past]] = system.offset[past]
    return Completion(shared, slacks, intervals)


def _pivot_rows(system: Affine, candidates: np.ndarray) -> np.ndarray:
    """One tight row for each slack: a plain bound if there is one, since that brings no rounding."""
    rows = np.flatnonzero(candidates)
    terms = system.offset[rows].astype(bool) + system.shared[rows].astype(bool).sum(axis=1)
    rows = rows[np.argsort(terms, kind="stable")]
    return rows[np.unique(system.owner[rows], return_index=True)[1]]


def _sums(offset: np.ndarray, matrix: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """offset + matrix @ vector, with zero for what is only rounding."""
    sums = offset + dot(matrix, vector)
    if is_exact(sums):
        return sums
    return np.where(np.abs(sums) > 100 * NOISE * (np.abs(offset) + np.abs(matrix) @ np.abs(vector)), sums, 0)


def _central_solution(
    rows: np.ndarray, limits: np.ndarray, tight: np.ndarray, ranged: list[int]
) -> tuple[np.ndarray, dict[int, tuple[float, float]]]:
    base, directions = _solutions_past_bounds(rows[tight], limits[tight])
    if base is None:
        return zeros(rows.shape[1], limits), {}
    intervals = {}
    if directions.shape[1]:
        loose = rows[~tight]
        slopes, room = dot(loose, directions), _sums(limits[~tight], -loose, base)
        moving = slopes.astype(bool).any(axis=1)
        region = Region.without_bounds(slopes[moving], room[moving], np.zeros(moving.sum(), dtype=bool))
        budget = Budget(_WORK)
        inside = feasible_point(region, zeros(region.size, limits), budget).point
        corners = []
        for number in (number for number in ranged if directions[number].any()):
            stops = [minimise(Quadratic(None, sign * directions[number], region), inside, budget) for sign in (1, -1)]
            if any(stop.reason in ("empty", "budget") for stop in stops):
                continue
            corners += [stop.point for stop in stops if stop.ray is None]
            ends = [base[number] + dot(directions[number], stop.point) for stop in stops]
            low, high = (
                sign * np.inf if s.ray is not None else float(e)
                for sign, s, e in zip((-1, 1), stops, ends, strict=True)
            )
            if _differ(*ends) or np.isinf([low, high]).any():
                intervals[number] = (low, high)
        base = _sums(base, directions, np.mean(corners, axis=0) if corners else inside)
    return _without_noise(base, rows, limits), intervals


def _solutions_past_bounds(rows: np.ndarray, limits: np.ndarray) -> tuple[np.ndarray | None, np.ndarray]:
    """Most tight rows of a linear program say that one variable is zero, and need no linear algebra."""
    present = rows.astype(bool)
    pinning = (present.sum(axis=1) == 1) & (limits == 0)
    loose = ~present[pinning].any(axis=0)
    solution, null = solutions(rows[np.ix_(~pinning, loose)], limits[~pinning])
    base, directions = zeros(len(loose), limits), zeros((len(loose), null.shape[1]), limits)
    if solution is None:
        return None, directions
    base[loose], directions[loose] = solution, null
    return base, directions


def _differ(low: Any, high: Any) -> bool:
    return bool(high - low > (0 if is_exact(low) else 1e-9 * max(abs(low), abs(high))))


def _without_noise(solution: np.ndarray, rows: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """Zero for each entry that is lost in the rounding of every row that it shares with other terms."""
    if is_exact(solution):
        return solution
    terms = np.abs(rows * solution)
    sizes = np.abs(limits) + terms.sum(axis=1)
    sizes = np.maximum(sizes, (np.abs(rows).max(axis=1, initial=0)) * np.abs(solution).max(initial=0) * 1e-2)
    return np.where((terms <= 100 * NOISE * sizes[:, None]).all(axis=0), 0, solution)
