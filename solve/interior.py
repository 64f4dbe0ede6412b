"""A point of an intersection of cones in fractions. Clarabel finds one deep inside, where rounding does no harm."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np
from scipy import sparse

from solve.arithmetic import is_semidefinite, rational, solutions
from solve.conic import Cones, Conic, by_clarabel
from solve.program import Progress
from solve.vertex import Entries

EXACT_KINDS = ("zero", "nonnegative", "second-order", "semidefinite")

_MOST_ENTRIES = 250_000  # of the equations that are solved in fractions
# The digits to keep, and the share of the largest entry that counts as zero. The simplest point comes first.
_ROUNDINGS = ((1, 1e-5), (2, 1e-5), (4, 1e-5), (7, 1e-7), (12, 1e-11), (12, 0))


def exact_point(cones: Sequence[Cones], progress: Progress) -> np.ndarray | None:
    """The cones' matrices are Entries of fractions. None if no point was found, which proves nothing."""
    floats = [replace(own, matrix=own.matrix.in_floats(), offset=own.offset.astype(float)) for own in cones]
    matrix, offset = Entries.stacked([own.matrix for own in cones]), np.concatenate([own.offset for own in cones])
    size, rows = matrix.shape[1], matrix.in_floats()
    answer = next(by_clarabel(Conic(sparse.csr_array((size, size)), np.zeros(size), floats), progress))
    if answer.has_no_optimum or not np.isfinite(answer.point).all():
        return None
    equal = np.concatenate([np.full(len(own.offset), own.kind == "zero") for own in cones])
    for digits, noise in _ROUNDINGS:
        rough = answer.point * (np.abs(answer.point) > noise * np.abs(answer.point).max())
        # A row that is zero at so central a point is zero throughout.
        values, sizes = rows @ rough + offset.astype(float), abs(rows) @ np.abs(rough) + np.abs(offset.astype(float))
        held, used = equal | ((np.abs(values) <= noise * sizes) & (sizes > 0)), rough != 0
        if held.sum() * used.sum() > _MOST_ENTRIES:
            continue
        point = rational([Fraction(f"{value:.{digits}g}") for value in rough])
        if held.any() and used.any():
            correction, _ = solutions(matrix.among(held, used).filled(), -(matrix @ point + offset)[held])
            point[used] += 0 if correction is None else correction
        if all(_holds(own, own.matrix @ point + own.offset) for own in cones):
            return point
    return None


def _holds(cones: Cones, values: np.ndarray) -> bool:
    if cones.kind == "semidefinite":
        matrices = values.reshape(-1, cones.order, cones.order)
        return is_semidefinite(matrices + matrices.swapaxes(1, 2))
    if cones.kind == "second-order":
        return all(own[0] >= 0 and own[0] ** 2 >= (own[1:] ** 2).sum() for own in values.reshape(-1, cones.width))
    return bool((values == 0 if cones.kind == "zero" else values >= 0).all())


def contradiction(cones: Sequence[Cones], progress: Progress) -> list[np.ndarray] | None:
    """Weights in the dual of each cone, under which the rows add up to the constant -1."""
    matrix, offset = Entries.stacked([own.matrix for own in cones]), np.concatenate([own.offset for own in cones])
    ends, identity = np.cumsum([0, *(len(own.offset) for own in cones)]), Entries.of_diagonal(0 * offset + 1)
    places = np.arange(len(offset))
    duals = [
        replace(own, matrix=identity.among((start <= places) & (places < end)), offset=0 * own.offset)
        for own, start, end in zip(cones, ends, ends[1:], strict=False)
        if own.kind != "zero"
    ]
    cancelling = Cones("zero", matrix.T, rational(np.zeros(matrix.shape[1], dtype=int).tolist()))
    weights = exact_point([cancelling, falling(offset), *duals], progress)
    return None if weights is None else np.split(weights, ends[1:-1])


def falling(slopes: np.ndarray) -> Cones:
    """slopes @ x = -1."""
    row = Entries(slopes, np.zeros(len(slopes), dtype=int), np.arange(len(slopes)), (1, len(slopes)))
    return Cones("zero", row, rational([1]))
