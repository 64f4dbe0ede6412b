"""A kernel matrix that is never held whole."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from solve.arithmetic import dot, zeros

Rows = Callable[[np.ndarray], np.ndarray]  # from samples to their rows of the matrix

_TILE = (128, 1024)  # small enough to stay in the processor's cache


class Gram:
    """Stands in for the matrix in products with vectors, and gives blocks of it on request.

    `against(samples)` makes the function that gives rows with a column for each of those samples.
    """

    __array_ufunc__ = None
    ndim = 2

    def __init__(self, samples: np.ndarray, against: Callable[[np.ndarray], Rows], diagonal: np.ndarray) -> None:
        self._samples, self._against, self._diagonal = samples, against, diagonal
        self.shape, self.dtype = (len(samples),) * 2, samples.dtype
        self._strips = [against(samples[first : first + _TILE[1]]) for first in range(0, len(samples), _TILE[1])]
        self._products: deque[tuple[np.ndarray, np.ndarray]] = deque(maxlen=4)

    @property
    def T(self) -> "Gram":
        return self

    def diagonal(self) -> np.ndarray:
        return self._diagonal

    def block(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        if not (len(rows) and len(columns)):
            return zeros((len(rows), len(columns)), self._samples)
        return self._against(self._samples[columns])(self._samples[rows])

    def __matmul__(self, vector: np.ndarray) -> np.ndarray:
        """Solvers change few entries at a time, so start from whichever recent product is nearest."""
        nothing = zeros(len(vector), self._samples)
        reach = 16 * abs(vector).max()  # a much larger vector would bring its rounding errors along
        known = [(nothing, nothing)]
        known += [(v, p) for v, p in self._products if abs(v).max() <= reach]
        base, product = min(known, key=lambda pair: np.count_nonzero(pair[0] != vector))
        changed = np.flatnonzero(base != vector)
        product = product.copy()
        for first in range(0, len(changed), _TILE[0]):
            chosen = changed[first : first + _TILE[0]]
            points, weights = self._samples[chosen], vector[chosen] - base[chosen]
            product += np.concatenate([dot(weights, strip(points)) for strip in self._strips])
        if len(changed):
            self._products.append((vector.copy(), product.copy()))
        return product

    __rmatmul__ = __matmul__

    def sum(self, axes: tuple[int, ...]) -> Any:
        totals = self @ (zeros(len(self._samples), self._samples) + 1)
        return totals if len(axes) == 1 else totals.sum()

    def __abs__(self) -> "_Diagonal":
        """Only the diagonal. This understates the sizes that residuals are divided by, which makes them stricter."""
        return _Diagonal(abs(self._diagonal))


@dataclass(frozen=True)
class _Diagonal:
    entries: np.ndarray

    __array_ufunc__ = None

    @property
    def T(self) -> "_Diagonal":
        return self

    @property
    def dtype(self) -> Any:
        return self.entries.dtype

    def sum(self, axes: tuple[int, ...]) -> Any:
        return self.entries if len(axes) == 1 else self.entries.sum()

    def __matmul__(self, vector: np.ndarray) -> np.ndarray:
        return self.entries * vector

    __rmatmul__ = __matmul__
