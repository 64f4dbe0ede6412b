"""The hand-over to Clarabel, which solves a conic program and its dual together. Its verdict is only a hint."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from threading import Event
from typing import Any

import clarabel
import numpy as np
from scipy import sparse

from solve.program import Progress
from solve.scaling import balance, scaled, typical
from solve.semidefinite import order_of, packing, scaling_groups

MOST_ORDER = 100  # of a semidefinite cone: memory grows as its fourth power

# Clarabel's cone, from the number of rows that it takes and its exponent. A new kind of cone is one more entry.
_CONES: dict[str, Callable[[int, float], Any]] = {
    "zero": lambda width, _: clarabel.ZeroConeT(width),
    "nonnegative": lambda width, _: clarabel.NonnegativeConeT(width),
    "second-order": lambda width, _: clarabel.SecondOrderConeT(width),
    "semidefinite": lambda width, _: clarabel.PSDTriangleConeT(order_of(width)),
    "exponential": lambda *_: clarabel.ExponentialConeT(),
    "power": lambda _, exponent: clarabel.PowerConeT(exponent),
}
_ENTRYWISE = ("zero", "nonnegative")
_ATTEMPTS = 3
_ROUGH = 1e-9  # for log det, where the last digits take most of the time and Newton's method finds them anyway
_UNDERFLOW = 1e-100  # it may chase a proof of infeasibility until its numbers vanish
_TOLERANCE = 1e-14  # as far as it will go: the nearer the end, the plainer which constraints bind


@dataclass(frozen=True)
class Cones:
    """`matrix @ x + offset` lies in a product of like cones, each of which takes `width` rows in turn."""

    kind: str
    matrix: Any
    offset: np.ndarray
    width: int = 1
    exponent: float = 0.0
    order: int = 0  # if the rows are those of symmetric matrices, written in full: their order


@dataclass(frozen=True)
class Conic:
    """Minimise ½ x·hessian·x + linear·x within the cones."""

    hessian: Any
    linear: np.ndarray
    cones: Sequence[Cones]
    basis: Any = None  # if x holds symmetric matrices: orthonormal columns that span its values


@dataclass(frozen=True)
class Answer:
    """Each of `prices` lies in the dual of its Cones, and the Lagrangian subtracts its product with their rows."""

    point: np.ndarray
    prices: list[np.ndarray]
    has_no_optimum: bool


@dataclass(frozen=True)
class _Units:
    """What the rows are multiplied by, and what the variables and the objective are measured in."""

    rows: np.ndarray
    columns: np.ndarray
    worth: float


def by_clarabel(program: Conic, progress: Progress) -> Iterator[Answer]:
    """An answer in units that suit the data, and more for as long as the last one shows that others suit it better."""
    packings = [packing(len(cones.offset), cones.order) for cones in program.cones]
    for answer in _answers(_packed(program, packings), progress):
        point = answer.point if program.basis is None else program.basis @ answer.point
        yield Answer(point, [p @ own for p, own in zip(packings, answer.prices, strict=True)], answer.has_no_optimum)


def _packed(program: Conic, packings: list[Any]) -> Conic:
    """With one variable and one row for each pair of mirrored entries."""
    cones, basis = list(program.cones), program.basis
    for number, (full, rows) in enumerate(zip(program.cones, packings, strict=True)):
        if full.order:
            width = 1 if full.kind in _ENTRYWISE else full.order * (full.order + 1) // 2
            cones[number] = Cones(full.kind, (rows.T @ full.matrix).tocsr(), full.offset @ rows, width)
    if basis is None:
        return replace(program, cones=cones)
    cones = [replace(own, matrix=own.matrix @ basis) for own in cones]
    return Conic((basis.T @ program.hessian @ basis).tocsr(), program.linear @ basis, cones)


def _answers(program: Conic, progress: Progress) -> Iterator[Answer]:
    matrix = sparse.vstack([sparse.csr_array((0, len(program.linear))), *(c.matrix for c in program.cones)], "csr")
    offset = np.concatenate([np.zeros(0), *(cones.offset for cones in program.cones)])
    ends = np.cumsum([len(cones.offset) for cones in program.cones], dtype=int)[:-1]
    units = _first_units(program, matrix, offset)
    for _ in range(_ATTEMPTS):
        point, prices, has_no_optimum = _solved(program, matrix, offset, units, progress)
        yield Answer(point, np.split(prices, ends), has_no_optimum)
        reach, pull = typical(point / units.columns), typical(prices / units.rows / units.worth)
        if has_no_optimum or (0.01 < reach < 100 and 0.01 < pull < 100):
            return
        units = _Units(units.rows / reach, units.columns * reach, units.worth * reach * pull)


def _first_units(program: Conic, matrix: Any, offset: np.ndarray) -> _Units:
    # A cone keeps its shape only if its rows are scaled alike.
    firsts = np.concatenate([np.zeros(0), *(np.arange(len(c.offset)) % c.width for c in program.cones)]) == 0
    starts = np.cumsum([0, *(len(cones.offset) for cones in program.cones)])
    matrices = [
        slice(first, first + cones.width)
        for cones, start, end in zip(program.cones, starts, starts[1:], strict=False)
        if cones.kind == "semidefinite"
        for first in range(start, end, cones.width)
    ]
    groups = scaling_groups(len(offset), matrices, firsts.cumsum() - 1)
    rows, columns = balance(sparse.hstack([matrix, sparse.csr_array(offset[:, None])], "csr"), groups)
    rows, columns = rows * columns[-1], columns[:-1] / columns[-1]
    curvatures, slopes = program.hessian.diagonal() * columns**2, np.abs(program.linear) * columns
    reach = 1.0
    if not offset.any() and curvatures.any():  # then only the objective sets a length, along its flattest direction
        reach = typical(slopes) / curvatures[curvatures > 0].min()
    costs = curvatures * reach**2 + slopes * reach
    return _Units(rows / reach, columns * reach, float(np.median(costs[costs > 0])) if costs.any() else 1.0)


def _solved(
    program: Conic, matrix: Any, offset: np.ndarray, units: _Units, progress: Progress
) -> tuple[np.ndarray, np.ndarray, bool]:
    """The point, the prices, and whether there seems to be no optimum."""
    stiffness = np.sqrt(np.maximum(program.hessian.diagonal() * units.columns**2 / units.worth, 1))
    columns = units.columns / stiffness
    arguments = (
        sparse.triu(scaled(program.hessian, columns, columns) / units.worth, format="csc"),
        program.linear * columns / units.worth,
        -scaled(matrix, units.rows, columns).tocsc(),
        units.rows * offset,
        [cone for cones in program.cones for cone in _listed(cones)],
    )
    tolerance = _ROUGH if {"semidefinite", "exponential"} <= {cones.kind for cones in program.cones} else _TOLERANCE
    solution = _interruptibly(clarabel.DefaultSolver(*arguments, _settings(tolerance)), progress)
    if solution is None or _has_stalled(solution):
        solution = _interruptibly(clarabel.DefaultSolver(*arguments, _settings(None)), progress) or solution
    if solution is None:
        return 0 * columns, 0 * offset, True
    return (
        np.array(solution.x) * columns,
        np.array(solution.z) * units.rows * units.worth,
        "Infeasible" in str(solution.status),
    )


def _has_stalled(solution: Any) -> bool:
    return (
        str(solution.status) in ("NumericalError", "InsufficientProgress") and solution.r_prim + solution.r_dual > 1e-6
    )


def _settings(tolerance: float | None) -> Any:
    """Without a tolerance, cautious ones."""
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_threads = False, 1  # more threads measured slower
    settings.chordal_decomposition_enable = False  # so that Newton's method starts from the central path
    if tolerance is None:
        settings.max_step_fraction = 0.8  # long steps can jam at the edge of an exponential cone
        return settings
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = tolerance
    # The defaults take a far optimum for none, and blur what the small columns of an unscaled table contribute.
    settings.tol_infeas_abs = settings.tol_infeas_rel = settings.static_regularization_constant = 100 * _TOLERANCE
    return settings


def _interruptibly(solver: Any, progress: Progress) -> Any:
    """Clarabel swallows a Ctrl-C in its own thread, so it gets another, and stops when this one stops waiting."""
    abandoned = Event()

    def should_stop(info: Any) -> bool:
        progress(f"Clarabel: iteration {info.iterations}")
        return abandoned.is_set() or not info.mu > _UNDERFLOW

    solver.set_termination_callback(should_stop)
    with ThreadPoolExecutor(1) as thread:
        try:
            job = thread.submit(solver.solve)
            # It panics when rounding has spoilt a matrix whose eigenvalues it needs.
            return None if type(job.exception()).__name__ == "PanicException" else job.result()
        finally:
            abandoned.set()


def _listed(cones: Cones) -> list[Any]:
    width = len(cones.offset) if cones.kind in _ENTRYWISE else cones.width
    return [_CONES[cones.kind](width, cones.exponent)] * (len(cones.offset) // width)
