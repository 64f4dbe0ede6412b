"""The attempts on a quadratic program, in the order to try them. Each is a rough solve and then the polish."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from solve.active_set import Stop
from solve.arithmetic import or_one
from solve.polish import polish
from solve.program import Program, Progress
from solve.slsqp import slsqp
from solve.smo import Smo, has_one_equality

Watch = Callable[[np.ndarray], None]

_TOLERANCES = (3e-2, 3e-3, 3e-4, 1e-5, 1e-7, 1e-9)
_EASY_STIFFNESS = 10.0
_RUNG = 10.0
_PENALTY, _PRICINGS = 0.03, 8


def by_slsqp(program: Program, progress: Progress, watch: Watch) -> Iterator[Stop]:
    yield polish(program, slsqp(program, watch), progress)
    # A rough answer can have far more free variables than the optimum has. The polish then does better alone.
    yield polish(program, program.region.clip(np.zeros(program.region.size)), progress)


def by_smo(program: Program, progress: Progress, watch: Watch) -> Iterator[Stop]:
    if not has_one_equality(program.region):
        yield from _with_penalty(program, progress, watch)
        return
    stiffness = _stiffness(program)
    if program.factored and _RUNG * _EASY_STIFFNESS < stiffness < np.inf:
        yield _by_stiffening(program, _EASY_STIFFNESS / stiffness, progress, watch)
    yield from _ever_tighter(program, progress, watch)


def is_easy_for_smo(program: Program) -> bool:
    return has_one_equality(program.region) and _stiffness(program) <= _RUNG * _EASY_STIFFNESS


def _ever_tighter(program: Program, progress: Progress, watch: Watch) -> Iterator[Stop]:
    smo = Smo(program, progress, watch)
    sets = 100 + program.region.size // (100 if program.factored else 20)
    for stage, tolerance in enumerate(_TOLERANCES):
        rough = smo.run(tolerance, sets * 2**stage)
        yield rough if rough.reason in ("empty", "unbounded") else polish(program, rough.point, progress)


def _with_penalty(program: Program, progress: Progress, watch: Watch) -> Iterator[Stop]:
    """SMO keeps one equality. A second row, as the ν-SVM has, is taken to bind, and held by a price and a penalty."""
    hessian, region = program.hessian, program.region
    assert hessian is not None
    kept = int(np.argmax(region.equal & region.rows.all(axis=1)))
    row, limit, price = region.rows[1 - kept], region.limits[1 - kept], np.zeros(())
    some = np.arange(0, region.size, 1 + region.size // 256)
    weight = _PENALTY * or_one(np.diag(hessian(some, some)).mean() / (row**2).mean())
    alone = replace(region, rows=region.rows[[kept]], limits=region.limits[[kept]], equal=region.equal[[kept]])
    penalised = replace(
        program,
        gradient=lambda point: program.gradient(point) + (price + weight * (row @ point - limit)) * row,
        hessian=lambda rows, columns: hessian(rows, columns) + np.outer(weight * row[rows], row[columns]),
        region=alone,
    )
    binding = replace(program, region=replace(region, equal=np.ones(2, dtype=bool)))
    smo = Smo(penalised, progress, watch)
    for stage, tolerance in enumerate(_TOLERANCES):
        for _ in range(_PRICINGS):
            point = smo.run(tolerance, (100 + region.size // 20) * 2**stage).point
            price += weight * (row @ point - limit)
            smo.scale = 0.0
            if abs(row @ point - limit) <= tolerance / 10 * (np.abs(row) @ np.abs(point)):
                break
        stop = polish(binding, point, progress)
        if stop.reason == "empty" or not (region.equal | (stop.prices >= 0)).all():
            stop = polish(program, stop.point, progress)
        yield stop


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
