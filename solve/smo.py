"""Sequential minimal optimisation, for a quadratic objective over a box with at most one equality.

Pairs are chosen by second-order gain within a working set whose Hessian is at hand; the gradient of the other
variables is brought up to date once for each working set. In the variables used here the equality is a plain sum.
"""

from collections import OrderedDict
from collections.abc import Callable

import numpy as np

from solve.active_set import Budget, Stop, minimise
from solve.program import Program, Progress, Quadratic, Region

_WORKING = 256
_CACHE_BYTES = 128 * 2**20
_SHRINK_EVERY = 8  # working sets
_STRIP = 2**16  # entries of the Hessian computed at once
_PAIRS_PER_VARIABLE = 8  # in one working set; a set that needs more is ill-conditioned


def fits_smo(program: Program) -> bool:
    region = program.region
    one_equality = len(region.limits) <= 1 and region.equal.all() and region.rows.all()
    return program.hessian is not None and program.curved is None and bool(one_equality)


class _RowCache:
    """The rows of the Hessian that were used last, at the columns that are still active."""

    def __init__(self, hessian: Callable[[np.ndarray, np.ndarray], np.ndarray], columns: np.ndarray) -> None:
        self.hessian, self.columns = hessian, columns
        self.rows: OrderedDict[int, np.ndarray] = OrderedDict()

    def shrink(self, kept: np.ndarray) -> None:
        self.columns = self.columns[kept]
        alive = set(self.columns.tolist())
        self.rows = OrderedDict((number, row[kept]) for number, row in self.rows.items() if number in alive)

    def combine(self, numbers: np.ndarray, weights: np.ndarray, keep: np.ndarray) -> np.ndarray:
        """The weighted sum of rows. Only those marked `keep` are stored: a variable at a bound seldom moves again."""
        total = np.zeros(len(self.columns))
        known = np.array([number in self.rows for number in numbers.tolist()], dtype=bool)
        for number, weight in zip(numbers[known].tolist(), weights[known], strict=True):
            self.rows.move_to_end(number)
            total += weight * self.rows[number]
        numbers, weights, keep = numbers[~known], weights[~known], keep[~known]
        stored = np.empty((keep.sum(), len(self.columns)))
        width = max(64, _STRIP // max(1, len(numbers)))
        for first in range(0, len(self.columns) if len(numbers) else 0, width):
            strip = self.hessian(numbers, self.columns[first : first + width])
            total[first : first + width] += weights @ strip
            stored[:, first : first + width] = strip[keep]
        self.rows.update(zip(numbers[keep].tolist(), map(np.copy, stored), strict=True))
        while len(self.rows) * total.nbytes > _CACHE_BYTES:
            self.rows.popitem(last=False)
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
        self.sets_left = 2000 + region.size // 2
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

    def run(self, tolerance: float) -> Stop:
        """Go on until no pair's slopes differ by more than `tolerance`, relative to the first gradient."""
        prices = np.zeros(int(self.balanced))
        while self.feasible and self.ray is None and self.sets_left > 0:
            slopes = self.program.gradient(self.point) / self.weights
            self.scale = self.scale or float(np.abs(slopes).max())
            self.watch(self.point)
            if not self._sweep(slopes, tolerance * self.scale):
                return Stop("optimal", self.point, prices)
        reason = "empty" if not self.feasible else "budget" if self.ray is None else "unbounded"
        return Stop(reason, self.point, prices, self.ray)  # type: ignore[arg-type]

    def _sweep(self, slopes: np.ndarray, tolerance: float) -> bool:
        """Optimise while shrinking the active variables. Says whether anything moved."""
        cache = _RowCache(self.hessian, np.arange(len(slopes)))
        recent = np.zeros(len(slopes), dtype=bool)
        first_violation = 0.0
        for count in range(self.sets_left):
            active = cache.columns
            rising = np.where(self.values[active] < self.upper[active], slopes, np.inf)
            falling = np.where(self.values[active] > self.lower[active], slopes, -np.inf)
            least, most = (
                (rising.min(), falling.max()) if self.balanced else (min(rising.min(), 0), max(falling.max(), 0))
            )
            violation = most - least
            first_violation = first_violation or violation
            # Where a whole gradient is cheap, look often at the variables that were set aside.
            if not violation > max(tolerance, first_violation / 10 if self.program.factored else 0):
                return count > 0
            self.progress(f"SMO: violation {violation / self.scale:.1e}, {len(active):,} multipliers active")
            kept = (rising <= most) | (falling >= least)
            if count % _SHRINK_EVERY == 0 and kept.mean() < 0.9 and not self.program.factored:
                cache.shrink(kept)
                active, slopes, rising, falling = cache.columns, slopes[kept], rising[kept], falling[kept]
            places = _working_set(rising, falling, recent[active])
            chosen = active[places]
            moves = self._optimise(chosen, slopes[places], max(tolerance / 2, violation / 10))
            self.sets_left -= 1
            if self.ray is not None or not moves.any():
                self.sets_left = 0
                break
            inside = (self.lower[chosen] < self.values[chosen]) & (self.values[chosen] < self.upper[chosen])
            recent[:] = False
            recent[chosen[inside]] = True
            if self.program.factored:
                slopes = self.program.gradient(self.point) / self.weights
            else:
                moved = moves != 0
                change = cache.combine(chosen[moved], (moves / self.weights[chosen])[moved], inside[moved])
                slopes += change / self.weights[active]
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
            padded = map(np.append, (slopes, start, lower, upper), (0, 0, -np.inf, np.inf))
            values, finished = _pair_steps(np.pad(hessian, (0, 1)), *padded, tolerance)  # type: ignore[call-arg]
            values = values[:-1]
        if not finished:
            rows = np.ones((int(self.balanced), len(chosen)))
            region = Region(lower, upper, rows, rows @ start, np.ones(len(rows), dtype=bool))
            stop = minimise(Quadratic(hessian, slopes - hessian @ start, region), values, Budget(3e8))
            if stop.ray is not None:
                self.ray = np.zeros(len(self.values))
                self.ray[chosen] = stop.ray / weights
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
    curvatures = np.maximum(diagonal + diagonal[:, None] - 2 * hessian, 1e-14 * (diagonal.max() or 1))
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
