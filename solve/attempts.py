"""The attempts on a quadratic program, in the order to try them. Each is a rough solve and then the polish."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from solve.active_set import Stop
from solve.polish import polish
from solve.program import Program, Progress
from solve.slsqp import slsqp
from solve.smo import Smo

Watch = Callable[[np.ndarray], None]

_TOLERANCES = (3e-2, 3e-3, 3e-4, 1e-5, 1e-7, 1e-9)
_EASY_STIFFNESS = 10.0
_RUNG = 10.0


def by_slsqp(program: Program, progress: Progress, watch: Watch) -> Iterator[Stop]:
    yield polish(program, slsqp(program, watch), progress)
    # A rough answer can have far more free variables than the optimum has. The polish then does better alone.
    yield polish(program, program.region.clip(np.zeros(program.region.size)), progress)


def by_smo(program: Program, progress: Progress, watch: Watch) -> Iterator[Stop]:
    stiffness = _stiffness(program)
    if program.factored and _RUNG * _EASY_STIFFNESS < stiffness < np.inf:
        yield _by_stiffening(program, _EASY_STIFFNESS / stiffness, progress, watch)
    yield from _ever_tighter(program, progress, watch)


def _ever_tighter(program: Program, progress: Progress, watch: Watch) -> Iterator[Stop]:
    smo = Smo(program, progress, watch)
    sets = 100 + program.region.size // (100 if program.factored else 20)
    for stage, tolerance in enumerate(_TOLERANCES):
        rough = smo.run(tolerance, sets * 2**stage)
        yield rough if rough.reason in ("empty", "unbounded") else polish(program, rough.point, progress)


def _stiffness(program: Program) -> float:
    """How much a variable changes its own slope on its way across the box, beside the linear term."""
    assert program.hessian is not None
    region = program.region
    some = np.arange(0, region.size, 1 + region.size // 256)
    change = np.mean(np.diag(program.hessian(some, some)) * (region.upper - region.lower)[some])
    with np.errstate(all="ignore"):
        return float(change / np.abs(program.gradient(np.zeros(region.size))).mean())


def _by_stiffening(program: Program, share: float, progress: Progress, watch: Watch) -> Stop:
    """SMO crawls where C is large or the data are unscaled. Solve with a share of the Hessian, then let it grow."""
    attempts = _ever_tighter(_softened(program, share), progress, watch)
    stop = next((stop for stop in attempts if stop.reason != "budget"), None)
    while stop is not None and stop.reason == "optimal" and share < 1:
        share = min(1.0, share * _RUNG)
        stop = polish(_softened(program, share), stop.point, progress)
    return stop or Stop("budget", np.zeros(program.region.size), np.zeros(len(program.region.limits)))


def _softened(program: Program, share: float) -> Program:
    hessian = program.hessian
    assert hessian is not None
    return replace(
        program,
        objective=lambda point: program.objective(share * point) / share,
        gradient=lambda point: program.gradient(share * point),
        hessian=lambda rows, columns: share * hessian(rows, columns),
    )
