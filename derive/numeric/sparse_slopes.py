"""The derivatives of formulas as a sparse matrix. Kronecker's deltas say where its entries lie."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any

import numpy as np
from sympy import Add, Mul, S

from derive.algebra.expr import Delta, Index, free_indices
from derive.algebra.lambdify import Output
from derive.numeric.data.sparse import Sparse
from derive.numeric.model import Layout, Model, Point
from derive.numeric.structure import differentiated
from solve.vertex import Entries

Axes = tuple[Index, ...]


def sparse_jacobian(model: Model, outputs: Sequence[Output], layout: Layout) -> Callable[[Point], Any]:
    """The matrix with a row for each entry of each formula, and a column for each entry of the layout."""
    entries = jacobian_entries(model, outputs, layout)
    return lambda point: entries(point).in_floats()


def jacobian_entries(model: Model, outputs: Sequence[Output], layout: Layout) -> Callable[[Point], Entries]:
    """The same in the model's own kind of number."""
    ends = [0, *accumulate(map(model.count, outputs))]
    blocks = [
        (first, len(output[1]), span.start, *band)
        for first, output in zip(ends, outputs, strict=False)
        for name, span in layout.spans.items()
        for band in _bands(differentiated(output, name, model.symbols))
    ]
    coefficients = model.compile_sparse([block[-1] for block in blocks])

    def matrix(point: Point) -> Entries:
        parts = [(model.like, np.zeros(0, dtype=int), np.zeros(0, dtype=int))]
        for (row, rank, column, axes, (_, own)), array in zip(blocks, coefficients(point), strict=True):
            values, places = _entries(model, array, own, axes)
            down, across = (_flat_places(model, places, side, len(values)) for side in (axes[:rank], axes[rank:]))
            parts.append((values, row + down, column + across))
        values, rows, columns = map(np.concatenate, zip(*parts, strict=True))
        return Entries(values, rows, columns, (ends[-1], layout.size))

    return matrix


@lru_cache(maxsize=1024)
def _bands(slope: Output) -> tuple[tuple[Axes, Output], ...]:
    """Its terms, grouped by the axes that deltas make equal: those axes, and the coefficient without the deltas."""
    groups = defaultdict(list)
    for term in Add.make_args(slope[0]) if slope[0] != 0 else ():
        axes = slope[1]
        while delta := next((factor for factor in Mul.make_args(term) if isinstance(factor, Delta)), None):
            kept, gone = sorted(delta.args, key=slope[1].index)
            term = term.xreplace({delta: S.One}).xreplace({gone: kept})
            axes = tuple(kept if axis == gone else axis for axis in axes)
        groups[axes, frozenset(free_indices(term))].append(term)
    return tuple(
        (axes, (Add(*terms), tuple(axis for axis in dict.fromkeys(axes) if axis in own)))
        for (axes, own), terms in groups.items()
    )


def _entries(model: Model, array: Any, own: Axes, axes: Axes) -> tuple[np.ndarray, dict[Index, np.ndarray]]:
    """The coefficients that are not zero, with their place on each axis. They repeat along an axis that they lack."""
    if isinstance(array, Sparse):
        stored = array.stored.tocoo()
        values, places = stored.data, dict(zip(own, stored.coords, strict=True))
    else:
        array = np.atleast_1d(np.asarray(array, model.like.dtype))
        found = np.nonzero(array)
        values, places = array[found], dict(zip(own, found, strict=False))
    for axis in (axis for axis in dict.fromkeys(axes) if axis not in own):
        length = model.length(axis.size)
        places = {index: np.repeat(at, length) for index, at in places.items()}
        places[axis], values = np.tile(np.arange(length), len(values)), np.repeat(values, length)
    return values, places


def _flat_places(model: Model, places: dict[Index, np.ndarray], axes: Axes, count: int) -> np.ndarray:
    numbers = np.zeros(count, dtype=int)
    for axis in axes:
        numbers = numbers * model.length(axis.size) + places[axis]
    return numbers
