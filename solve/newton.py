"""Newton's method on the KKT conditions of a smooth convex problem, in its variables and multipliers together.

This is the polish where the dual is not quadratic. A multiplier such as exp(-80), or C less that, is beyond a solver
of the dual alone, while the variable that goes with it is an ordinary number.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from solve.arithmetic import NOISE, or_one
from solve.program import TooLarge

MOST_UNKNOWNS = 5000

_NEWTON_STEPS = 12
_INTERIOR_STEPS = 150

Pair = tuple[np.ndarray, np.ndarray]  # variables and multipliers


@dataclass(frozen=True)
class Smooth:
    """Constraints <= 0, or = 0 where `equal`, and the Lagrangian's derivatives, at given variables and multipliers.

    A constraint holds multipliers where a variable was replaced by its minimiser; `coupling` is that derivative.
    """

    constraints: Callable[[np.ndarray, np.ndarray], np.ndarray]
    jacobian: Callable[[np.ndarray, np.ndarray], np.ndarray]
    coupling: Callable[[np.ndarray, np.ndarray], np.ndarray]
    gradient: Callable[[np.ndarray, np.ndarray], np.ndarray]
    hessian: Callable[[np.ndarray, np.ndarray], np.ndarray]
    defined: Callable[[np.ndarray], bool]
    equal: np.ndarray


def check_size(unknowns: int) -> None:
    if unknowns > MOST_UNKNOWNS:
        raise TooLarge("Newton's method", "variables and multipliers", unknowns, MOST_UNKNOWNS)


def refinements(problem: Smooth, guess: Pair | None, size: int) -> Iterator[Pair]:
    """Ever better candidates, for the caller to judge: from the guess, then along the central path."""
    if guess is not None and problem.defined(guess[0]) and np.isfinite(guess[1]).all():
        yield from _on_active_set(problem, *guess)
    starts = (np.full(size, value) for value in (1.0, 0.5 / size, 0.0, -1.0))
    start = next((start for start in starts if problem.defined(start)), None if guess is None else guess[0])
    if start is not None and problem.defined(start):
        for pair in _central_path(problem, start):
            yield from _on_active_set(problem, *pair)


def _on_active_set(problem: Smooth, point: np.ndarray, prices: np.ndarray) -> Iterator[Pair]:
    for _ in range(_NEWTON_STEPS):
        values, jacobian = problem.constraints(point, prices), problem.jacobian(point, prices)
        reach = or_one(np.abs(jacobian).sum(axis=1) * np.abs(point).max())
        active = problem.equal | (prices / or_one(np.abs(prices).max(initial=0)) + values / reach > 0)
        prices = prices * active
        hessian, gradient = problem.hessian(point, prices), problem.gradient(point, prices)
        corner = problem.coupling(point, prices)[np.ix_(active, active)]
        step = _solve_saddle(hessian, jacobian[active], corner, -gradient, -problem.constraints(point, prices)[active])
        if step is None:
            return
        length = next((t for t in 0.5 ** np.arange(30) if problem.defined(point + t * step[0])), 0)
        point = point + length * step[0]
        prices[active] += length * step[1]
        signed = np.where(problem.equal, prices, np.maximum(prices, 0))
        yield point, signed
        rounding = NOISE * max(np.abs(point).max(), np.abs(signed).max(initial=0))
        yield point * (np.abs(point) > rounding), signed
        yield point * (np.abs(point) > rounding), signed * (np.abs(signed) > rounding)


def _central_path(problem: Smooth, point: np.ndarray) -> Iterator[Pair]:
    """A primal-dual interior-point method, which needs no feasible start. Yields each time it gains three digits."""
    loose = ~problem.equal
    prices = 1.0 * loose
    slacks = np.maximum(-problem.constraints(point, prices), 1) * loose

    def errors(point: np.ndarray, prices: np.ndarray, slacks: np.ndarray, barrier: float) -> list[np.ndarray]:
        feasibility = problem.constraints(point, prices) + slacks
        return [problem.gradient(point, prices), feasibility, prices * slacks - barrier * loose]

    def norm(parts: list[np.ndarray]) -> float:
        return float(np.linalg.norm(np.concatenate(parts)))

    goal = 1e-4
    for _ in range(_INTERIOR_STEPS):
        barrier = 0.2 * (prices @ slacks) / max(1, loose.sum())
        stationarity, feasibility, centring = now = errors(point, prices, slacks, barrier)
        if norm(now) < goal:
            goal = norm(now) / 1e3
            yield point, prices
        divisors = np.where(loose, prices, 1)
        hessian, jacobian = problem.hessian(point, prices), problem.jacobian(point, prices)
        corner = problem.coupling(point, prices) - np.diag(slacks / divisors)
        step = _solve_saddle(hessian, jacobian, corner, -stationarity, centring / divisors - feasibility)
        if step is None or goal < 1e-16:
            break
        slack_step = -(centring + slacks * step[1]) / divisors
        shrinkage = np.append(-step[1][loose] / prices[loose], -slack_step[loose] / slacks[loose])
        for length in min(1, 0.99 / shrinkage.max(initial=0.99)) * 0.5 ** np.arange(40):
            trial = point + length * step[0], prices + length * step[1], slacks + length * slack_step
            if problem.defined(trial[0]) and norm(errors(*trial, barrier)) <= (1 - 1e-3 * length) * norm(now):
                point, prices, slacks = trial
                break
        else:
            break
    yield point, prices


def _solve_saddle(
    hessian: np.ndarray, jacobian: np.ndarray, corner: np.ndarray, upper: np.ndarray, lower: np.ndarray
) -> Pair | None:
    """Solve [[H, Jᵀ], [J, corner]], equilibrated, and damped so that a singular system gives a short step."""
    from scipy.linalg import lu_factor, lu_solve

    system, target = np.block([[hessian, jacobian.T], [jacobian, corner]]), np.append(upper, lower)
    if not (np.isfinite(system).all() and np.isfinite(target).all()):
        return None
    units = np.ones(len(target))
    for _ in range(3):
        scales = 1 / np.sqrt(or_one(np.abs(system).max(axis=1)))
        system *= scales
        system *= scales[:, None]
        units *= scales
    damping = 10 * NOISE * np.append(np.ones(len(upper)), -np.ones(len(lower)))
    factor = lu_factor(system + np.diag(damping), overwrite_a=True, check_finite=False)
    solution = np.zeros(len(target))
    for _ in range(2):
        solution += lu_solve(factor, target * units - system @ solution, check_finite=False)
    solution *= units
    return (solution[: len(upper)], solution[len(upper) :]) if np.isfinite(solution).all() else None
