"""Newton's method for a quadratic program with equalities, a box and thousands of free variables."""

from collections.abc import Callable

import numpy as np

from solve.active_set import Stop
from solve.arithmetic import NOISE
from solve.program import Program, Progress

MOST_FACTORISED = 12_000  # free variables; the Hessian among them takes 8 bytes an entry

_ROUNDS = 25
_STRIP = 256
_MOST_CHANGED = 0.15  # the share of the free set that may change before the Hessian is factorised afresh

Step = tuple[np.ndarray, np.ndarray]  # for every variable, and the prices of the rows


def settle_face(program: Program, start: np.ndarray, progress: Progress) -> Stop:
    """Solve on the free variables, send all that cross a bound to it, free all that want to move, and repeat."""
    region, point = program.region, start.copy()
    failure = Stop("budget", start, np.zeros(len(region.limits)))
    free = ~region.at_bound(point)
    if not program.factored and free.sum() > MOST_FACTORISED:
        return failure
    gradient = program.gradient(point)
    tolerance = 10 * NOISE * (np.abs(gradient).max() + np.abs(program.gradient(np.zeros(region.size))).max())
    factorised, error, fewest = None, np.inf, np.inf
    for _ in range(_ROUNDS):
        progress(f"polishing: {free.sum():,} multipliers")
        try:
            if program.factored:
                step, prices = _by_conjugate_gradients(program, free, gradient, region.excess(point))
            else:
                if factorised is None or (factorised.base != free).sum() > _MOST_CHANGED * free.sum():
                    factorised = None  # frees the old factor first
                    factorised = _Factorised(program, free)
                step, prices = factorised.step(free, gradient, region.excess(point))
        except np.linalg.LinAlgError:
            return failure
        target = point + step
        point = region.clip(target)
        crossed = point != target
        gains = region.descent(point, program.gradient(target) + prices @ region.rows)
        changes = crossed.sum() + (gains[~free] > tolerance).sum()
        # With the right face, go on only while a step still gains on the rounding.
        if not changes and (gains.max() <= tolerance or gains.max() > error / 2):
            return Stop("optimal", point, prices)
        if changes > 2 * fewest + 10:
            return failure
        error, fewest = np.inf if changes else gains.max(), min(fewest, changes or fewest)
        gradient = program.gradient(point)
        free = ~crossed & (free | (gains > tolerance))
    return Stop("budget", point, prices)


class _Factorised:
    """A Cholesky factor on one free set. Nearby free sets border it, and are solved through a Schur complement."""

    def __init__(self, program: Program, base: np.ndarray) -> None:
        from scipy.linalg import cho_factor

        assert program.hessian is not None
        self.hessian, self.rows, self.base = program.hessian, program.region.rows, base
        inside = np.flatnonzero(base)
        matrix = np.zeros((len(inside),) * 2)
        for first in range(0, len(inside), _STRIP):
            matrix[first : first + _STRIP, first:] = self.hessian(inside[first : first + _STRIP], inside[first:])
        # The ridge lets duplicate samples through; the next round removes the error that it makes.
        matrix[np.diag_indices_from(matrix)] *= 1 + 100 * NOISE
        self.factor = cho_factor(matrix.T, lower=True, overwrite_a=True, check_finite=False)

    def step(self, free: np.ndarray, gradient: np.ndarray, excess: np.ndarray) -> Step:
        from scipy.linalg import cho_solve

        inside, added = np.flatnonzero(self.base), np.flatnonzero(free & ~self.base)
        dropped = np.flatnonzero(~free[inside])
        pins = np.zeros((len(inside), len(dropped)))
        pins[dropped, np.arange(len(dropped))] = 1
        border = np.column_stack([self.rows[:, inside].T, self.hessian(inside, added), pins])
        count, end = len(self.rows), len(self.rows) + len(added)
        corner = np.zeros((border.shape[1],) * 2)
        corner[:count, count:end], corner[count:end, :count] = self.rows[:, added], self.rows[:, added].T
        corner[count:end, count:end] = self.hessian(added, added) * (1 + 100 * NOISE * np.eye(len(added)))
        solved = cho_solve(self.factor, np.column_stack([-gradient[inside], border]), check_finite=False)
        target = np.concatenate([-excess, -gradient[added], np.zeros(len(dropped))])
        outer = np.linalg.solve(corner - border.T @ solved[:, 1:], target - border.T @ solved[:, 0])
        step = np.zeros(len(free))
        step[inside], step[added] = solved[:, 0] - solved[:, 1:] @ outer, outer[count:end]
        return step * free, outer[:count]


def _by_conjugate_gradients(program: Program, free: np.ndarray, gradient: np.ndarray, excess: np.ndarray) -> Step:
    """The same step from products alone, so that a factored Hessian is never formed."""
    from scipy.sparse.linalg import LinearOperator, cg

    rows = program.region.rows * free
    pseudo_inverse = np.linalg.pinv(rows)
    times = _hessian_product(program)

    def on_face(vector: np.ndarray) -> np.ndarray:
        return free * vector - pseudo_inverse @ (rows @ vector)

    step = -pseudo_inverse @ excess
    operator = LinearOperator((len(free),) * 2, lambda vector: on_face(times(on_face(vector))), dtype=float)
    pull = -on_face(on_face(gradient + times(step)))
    inner, unfinished = cg(operator, pull, rtol=1e-7, atol=1e-15 * np.linalg.norm(gradient), maxiter=500)
    if unfinished or not np.isfinite(inner).all():
        raise np.linalg.LinAlgError
    step += on_face(inner)
    return step, -(gradient + times(step)) @ pseudo_inverse


def _hessian_product(program: Program) -> Callable[[np.ndarray], np.ndarray]:
    linear = program.gradient(np.zeros(program.region.size))

    def times(vector: np.ndarray) -> np.ndarray:
        # Stretched, so that the product is not lost beside the linear term.
        stretch = 2.0**60 / (np.abs(vector).max() or 1)
        return (program.gradient(stretch * vector) - linear) / stretch

    return times
