"""Sequential minimal optimisation, for a quadratic objective over a box with at most one equality.

Pairs are chosen by second-order gain within a working set whose Hessian is at hand; the gradient of the other
variables is brought up to date once for each working set. In the variables used here the equality is a plain sum.
"""

from collections.abc import Callable

import numpy as np

from solve.active_set import Budget, Stop, minimise
from solve.program import Program, Progress, Quadratic, Region

_WORKING = 256
_CACHE_BYTES = 128 * 2**20
_SHRINK_TO = 0.5  # shrink when no more than this share of the active variables would stay
_INNER = 0.3  # the share of the violation that a working set may leave
_STRIP = 1024  # columns of the Hessian computed at once
_PAIRS_PER_VARIABLE = 8  # in one working set; a set that needs more is ill-conditioned


def has_one_equality(region: Region) -> bool:
    return bool(len(region.limits) <= 1 and region.equal.all() and region.rows.all())


def fits_smo(program: Program) -> bool:
    """One more row, of either kind, may stand beside the equality."""
    region = program.region
    has_two_rows = len(region.limits) == 2 and (region.equal & region.rows.all(axis=1)).any()
    return program.hessian is not None and program.curved is None and bool(has_one_equality(region) or has_two_rows)


class RowCache:
    """The rows of the Hessian that were used last, among the active variables, in a bounded table."""

    def __init__(self, hessian: Callable[[np.ndarray, np.ndarray], np.ndarray], active: np.ndarray) -> None:
        self.hessian, self.active = hessian, active
        slots = min(len(active), max(_WORKING, _CACHE_BYTES // (8 * len(active))))
        self.table = np.empty((slots, len(active)))
        self.slot_of, self.holder = np.full(len(active) + 1, -1), np.full(slots, -1)
        self.last_used, self.clock = np.zeros(slots, dtype=int), 0

    def combine(self, places: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The weighted sum of the rows at these places in `active`."""
        self.clock += 1
        known = self.slot_of[places] >= 0
        self.last_used[self.slot_of[places[known]]] = self.clock
        total = weights[known] @ self.table[self.slot_of[places[known]]]
        missing, weights = places[~known], weights[~known]
        slots = np.argsort(self.last_used, kind="stable")[: len(missing)]
        self.slot_of[self.holder[slots]] = -1
        self.slot_of[missing], self.holder[slots], self.last_used[slots] = slots, missing, self.clock
        for first in range(0, len(self.active) if len(missing) else 0, _STRIP):
            strip = self.hessian(self.active[missing], self.active[first : first + _STRIP])
            total[first : first + _STRIP] += weights @ strip
            self.table[slots, first : first + _STRIP] = strip
        return total


class Smo:
    """A solve that can be taken up again with a tighter tolerance."""

    def __init__(self, program: Program, progress: Progress, watch: Callable[[np.ndarray], None]) -> None:
        assert program.hessian is not None
        self.program, self.hessian, self.progress, self.watch = program, program.hessian, progress, watch
        region = program.region
        self.balanced = bool(len(region.limits))
        self.weights = region.rows[0] if self.balanced else np.ones(region.size)
        ends = region.lower * self.weights, region.upper * self.weights
        self.lower, self.upper = np.minimum(*ends), np.maximum(*ends)
        self.values = np.clip(0, self.lower, self.upper)
        self.feasible = not region.has_empty_box and (not self.balanced or self._fill(region.limits[0]))
        self.linear = program.gradient(np.zeros(region.size))
        self.scale = 0.0  # of the gradient
        self.sets_left = 0
        self.ray: np.ndarray | None = None

    def _fill(self, total: float) -> bool:
        """Meet the equality by moving the first variables as far as they go."""
        missing = total - self.values.sum()
        ends = self.upper if missing > 0 else self.lower
        room = np.minimum(np.abs(ends - self.values), abs(missing))
        moves = np.clip(abs(missing) - (np.cumsum(room) - room), 0, room)
        self.values = np.where(moves == np.abs(ends - self.values), ends, self.values + np.sign(missing) * moves)
        return bool(room.sum() >= abs(missing) * (1 - 1e-12))

    @property
    def point(self) -> np.ndarray:
        region, rising = self.program.region, self.weights > 0
        point = np.where(
            self.values == np.where(rising, self.lower, self.upper), region.lower, self.values / self.weights
        )
        return np.where(self.values == np.where(rising, self.upper, self.lower), region.upper, point)

    def run(self, tolerance: float, sets: int) -> Stop:
        """Go on for this many working sets, or until no pair's slopes differ by `tolerance` of the first gradient."""
        prices, self.sets_left = np.zeros(int(self.balanced)), sets
        if not self.feasible:
            return Stop("empty", self.point, prices)
        while self.ray is None and self.sets_left > 0:
            slopes = self.program.gradient(self.point) / self.weights
            self.scale = self.scale or float(np.abs(slopes).max())
            self.watch(self.point)
            if not self._sweep(slopes, tolerance * self.scale):
                return Stop("optimal", self.point, prices)
        return Stop("budget" if self.ray is None else "unbounded", self.point, prices, self.ray)

    def _sweep(self, slopes: np.ndarray, tolerance: float) -> bool:
        """Optimise while shrinking the active variables. Says whether anything moved."""
        active, cache = np.arange(len(slopes)), None
        recent = np.zeros(len(slopes), dtype=bool)
        for count in range(self.sets_left):
            values = self.values[active]
            rising = np.where(values < self.upper[active], slopes, np.inf)
            falling = np.where(values > self.lower[active], slopes, -np.inf)
            least, most = (
                rising.min(initial=np.inf if self.balanced else 0),
                falling.max(initial=-np.inf if self.balanced else 0),
            )
            violation = most - least
            if not violation > tolerance:
                return count > 0
            self.progress(f"SMO: violation {violation / self.scale:.1e}, {len(active):,} multipliers active")
            kept = (rising <= most) | (falling >= least)
            if kept.mean() < _SHRINK_TO and not self.program.factored:
                active, slopes, rising, falling = active[kept], slopes[kept], rising[kept], falling[kept]
                cache = RowCache(self.hessian, active)
            places = _working_set(rising, falling, recent[active])
            chosen = active[places]
            if count.bit_count() == 1:
                self.watch(self.point)
            moves = self._optimise(chosen, slopes[places], max(tolerance / 2, violation * _INNER))
            self.sets_left -= 1
            if self.ray is not None or self.sets_left <= 0 or not moves.any():
                self.sets_left = 0
                break
            recent[:] = False
            recent[chosen] = (self.lower[chosen] < self.values[chosen]) & (self.values[chosen] < self.upper[chosen])
            if cache is None:  # few rows are used twice before the first shrinking
                slopes = self.program.gradient(self.point) / self.weights
            else:
                moved = moves != 0
                slopes += cache.combine(places[moved], (moves / self.weights[chosen])[moved]) / self.weights[active]
        return True

    def _optimise(self, chosen: np.ndarray, slopes: np.ndarray, tolerance: float) -> np.ndarray:
        """Improve the working set, and return how far each of its variables moved."""
        weights, start = self.weights[chosen], self.values[chosen]
        hessian = self.hessian(chosen, chosen) / weights / weights[:, None]
        lower, upper = self.lower[chosen], self.upper[chosen]
        if self.balanced:
            values, finished = _pair_steps(hessian, slopes, start, lower, upper, tolerance)
        else:
            # One more variable, with no bound and no cost, can partner any other.
            ends = np.append(lower, -np.inf), np.append(upper, np.inf)
            padded = np.pad(hessian, (0, 1)), np.append(slopes, 0), np.append(start, 0)
            values, finished = _pair_steps(*padded, *ends, tolerance)
            values = values[:-1]
        if not finished:
            rows = np.ones((int(self.balanced), len(chosen)))
            region = Region(lower, upper, rows, rows @ start, np.ones(len(rows), dtype=bool))
            stop = minimise(Quadratic(hessian, slopes - hessian @ start, region), values, Budget(3e8))
            if stop.ray is not None:
                self.ray = np.zeros(len(self.values))
                self.ray[chosen] = stop.ray / weights
            if len(chosen) == len(self.values):  # that was the whole problem
                self.sets_left = 0
            values = stop.point
        self.values[chosen] = values
        return values - start


def _working_set(rising: np.ndarray, falling: np.ndarray, recent: np.ndarray) -> np.ndarray:
    """The worst violators on each side. A few free variables of the last set stay, which prevents zigzags."""
    if len(rising) <= _WORKING:
        return np.arange(len(rising))
    staying = np.flatnonzero(recent) if recent.sum() <= _WORKING // 2 else np.arange(0)
    half = (_WORKING - len(staying)) // 2
    return np.unique(
        np.concatenate([staying, np.argpartition(rising, half)[:half], np.argpartition(-falling, half)[:half]])
    )


def _pair_steps(
    hessian: np.ndarray, slopes: np.ndarray, start: np.ndarray, lower: np.ndarray, upper: np.ndarray, tolerance: float
) -> tuple[np.ndarray, bool]:
    """Raise one variable and lower another, again and again. Says whether the tolerance was reached."""
    diagonal = np.diag(hessian)
    flat = 1e-14 * (diagonal.max() or 1)
    curvatures = np.maximum(diagonal + diagonal[:, None] - 2 * hessian, flat)
    merits = 1 / np.sqrt(curvatures)
    # The slopes of the variables that can rise, and of those that can fall; the others are out of reach.
    sides = np.array([np.where(start < upper, slopes, np.inf), np.where(start > lower, slopes, -np.inf)])
    rising, falling = sides
    values, floors, caps = start.tolist(), lower.tolist(), upper.tolist()
    work = np.empty(len(values))
    for count in range(_PAIRS_PER_VARIABLE * len(values)):
        i = int(rising.argmin())
        slope = rising.item(i)
        if count % 8 == 0 and not falling.max() - slope > tolerance:
            return np.array(values), True
        np.subtract(falling, slope, out=work)
        work *= merits[i]
        j = int(work.argmax())
        other = falling.item(j)
        if not other > slope:
            return np.array(values), True
        headroom, legroom = caps[i] - values[i], values[j] - floors[j]
        if headroom == legroom == np.inf and curvatures.item(i, j) == flat:
            break
        step = min((other - slope) / curvatures.item(i, j), headroom, legroom)
        values[i] = caps[i] if step == headroom else values[i] + step
        values[j] = floors[j] if step == legroom else values[j] - step
        falling[i], rising[j] = slope, other
        if step == headroom:
            rising[i] = np.inf
        if step == legroom:
            falling[j] = -np.inf
        np.subtract(hessian[i], hessian[j], out=work)
        work *= step
        sides += work
    return np.array(values), False
