"""Random feasible points, found without the solver under test."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import null_space
from scipy.optimize import nnls

# A point's equality residuals, and its inequality residuals, which are at most zero where they hold.
Residuals = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]

_STEP = 2.0**-8
_ROUNDS = 12
_FEASIBLE = 1e-11
_FARTHEST = 1e4  # beyond this, rounding could pass for feasibility


def project(residuals: Residuals, start: np.ndarray, room: float = 0.0) -> np.ndarray | None:
    """A feasible point near `start`, with `room` to spare in each inequality, by projecting onto linearisations."""
    point, worst = start, np.inf
    for _ in range(_ROUNDS):
        equal, below = residuals(point)
        before, worst = worst, np.concatenate([np.abs(equal), below + room]).max(initial=0)
        if worst <= _FEASIBLE:
            return point
        if not worst < 0.9 * before:
            return None
        steps = _STEP * np.eye(len(point))
        slopes = np.array([np.concatenate(residuals(point + s)) - np.concatenate(residuals(point - s)) for s in steps])
        slopes = slopes.reshape(len(point), len(equal) + len(below)).T / (2 * _STEP)
        if not np.isfinite(slopes).all():
            return None
        move = _shortest_move(slopes[: len(equal)], equal, slopes[len(equal) :], below + room)
        if move is None or np.abs(move).max(initial=0) > _FARTHEST:
            return None
        point = point + move
    return None


def _shortest_move(a: np.ndarray, equal: np.ndarray, g: np.ndarray, below: np.ndarray) -> np.ndarray | None:
    """The shortest s with a s + equal = 0 and g s + below ≤ 0, as a nonnegative least-squares problem."""
    particular = np.linalg.lstsq(a, -equal, rcond=1e-9)[0] if a.size else np.zeros(a.shape[1])
    basis = null_space(a, rcond=1e-9) if a.size else np.eye(a.shape[1])
    if not len(below) or not basis.size:
        return particular
    # Half the tolerance is given away, so that a set with no interior is not lost to rounding.
    system = np.vstack([-(g @ basis).T, below + g @ particular - _FEASIBLE / 2])
    target = np.eye(len(system))[-1]
    try:
        miss = system @ nnls(system, target)[0] - target
    except RuntimeError:
        return None
    return particular - basis @ miss[:-1] / miss[-1] if abs(miss[-1]) > 1e-12 else None
