"""From a rough answer of a quadratic program to the last digit, or to fractions.

Few variables of a large program are away from their bounds. Those are solved for, and the others are let in only
when the gradient asks for them.
"""

from dataclasses import replace
from fractions import Fraction
from math import floor, log10

import numpy as np

from solve.active_set import Budget, Stop, minimise
from solve.arithmetic import NOISE, dot, is_exact, rational, zeros
from solve.faces import settle_face
from solve.program import Program, Progress, Quadratic, Region

MOST_EXACT_FREE = 600  # variables away from their bounds, in fractions

_WHOLE = 64  # a program this small is taken whole
_MOST_ONE_BY_ONE = 400  # with more free variables than this, many change sides at each step
_FLOAT_WORK = 2e10
_EXACT_WORK = 1e9


def polish(program: Program, start: np.ndarray, progress: Progress) -> Stop:
    """The optimum in floats, from a point near it."""
    if (~program.region.at_bound(start)).sum() > _MOST_ONE_BY_ONE and program.region.equal.all():
        stop = settle_face(program, start, progress)
    else:
        tight = _nearly_tight(program.region, start)
        stop = _grow(program, start, np.zeros(len(start), dtype=bool), tight, Budget(_FLOAT_WORK), progress)
    return replace(stop, point=program.region.snap(stop.point, NOISE * np.abs(stop.point).max(initial=0)))


def certify(program: Program, rough: Region, guess: Stop, progress: Progress) -> Stop:
    """The outcome in fractions. `guess` is what floats gave on `rough`, the same region rounded."""
    region, point = program.region, guess.point
    if guess.ray is not None or not np.isfinite(point).all():
        point = rough.clip(np.zeros(region.size))
    free = ~rough.at_bound(point)
    start = np.where(point == rough.lower, region.lower, region.upper)
    start[free] = rational([simple_fraction(value) for value in point[free]])
    if free.sum() > MOST_EXACT_FREE:
        return Stop("budget", start, zeros(len(region.limits), start))
    wanted = free if guess.ray is None else guess.ray != 0
    return _grow(program, start, wanted, _nearly_tight(rough, point), Budget(_EXACT_WORK), progress)


def simple_fraction(value: float) -> Fraction:
    """A short fraction near the value: it stays in the answer where the optimum is not unique."""
    unit = Fraction(10) ** floor(log10(abs(value))) if value else Fraction(1)
    return (Fraction(value) / unit).limit_denominator(10**4) * unit


def _nearly_tight(region: Region, point: np.ndarray) -> np.ndarray:
    sizes = np.abs(region.rows) @ np.abs(point) + np.abs(region.limits)
    return ~region.equal & (region.excess(point) >= -1e-8 * sizes)


def _grow(
    program: Program, point: np.ndarray, wanted: np.ndarray, tight: np.ndarray, budget: Budget, progress: Progress
) -> Stop:
    region, point = program.region, point.copy()
    chosen = wanted | ~region.at_bound(point) | (region.size <= _WHOLE)
    gradient = program.gradient(point)
    rounding = 0 if is_exact(point) else 100 * NOISE * np.abs(program.gradient(np.zeros(region.size))).max(initial=0)
    while True:
        subset = np.flatnonzero(chosen)
        progress(f"{'exact arithmetic' if is_exact(point) else 'polishing'}: {len(subset):,} multipliers")
        stop = minimise(_restricted(program, point, gradient, subset), point[subset], budget, tight)
        gained = dot(gradient[subset], point[subset] - stop.point) > rounding * abs(point[subset]).sum()
        point[subset] = stop.point
        if stop.ray is not None:
            ray = zeros(region.size, point)
            ray[subset] = stop.ray
            return replace(stop, point=point, ray=ray)
        if stop.reason == "budget" or chosen.all():
            return replace(stop, point=point)
        gradient = program.gradient(point)
        priced = dot(stop.prices, region.rows)
        gains = region.descent(point, priced if stop.reason == "empty" else gradient + priced)
        newcomers = np.flatnonzero(~chosen & (gains > rounding))
        if not len(newcomers):
            return replace(stop, point=point)
        steepest = np.argsort(-gains[newcomers].astype(float), kind="stable")
        if gained and stop.reason == "optimal" and len(subset) > _WHOLE:  # after a gain, no subset can come back
            chosen = ~region.at_bound(point)
        chosen[newcomers[steepest[: max(24, chosen.sum() // 4)]]] = True
        tight = stop.prices > 0


def _restricted(program: Program, point: np.ndarray, gradient: np.ndarray, subset: np.ndarray) -> Quadratic:
    """The program in some of its variables, while the rest stay as they are."""
    assert program.hessian is not None
    hessian = program.hessian(subset, subset)
    return Quadratic(hessian, gradient[subset] - dot(hessian, point[subset]), program.region.within(subset, point))
