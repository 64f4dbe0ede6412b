"""A matrix that is mostly zeros, and stays so through the arithmetic of a lambdified formula."""

from functools import cached_property
from math import prod
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from derive.errors import InputError

MOST_CELLS = 20_000_000


class Sparse(NDArrayOperatorsMixin):
    """Wraps one of SciPy's sparse arrays. An operation that would fill the zeros gives an ordinary array."""

    ndim = 2
    dtype = np.dtype(float)

    def __init__(self, stored: Any) -> None:
        self.stored = stored
        self.shape: tuple[int, int] = stored.shape
        self.size = prod(self.shape)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, places: Any) -> Any:
        """Rows stay sparse. New axes are for broadcasting, which fills."""
        return np.asarray(self)[places] if isinstance(places, tuple) else Sparse(self._by_rows[places])

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        if self.size > MOST_CELLS:
            raise InputError(
                f"this needs every cell of a {self.shape[0]:,} by {self.shape[1]:,} matrix, the empty ones too, "
                f"and the limit is {MOST_CELLS:,} cells"
            )
        return self.stored.toarray().astype(dtype or float, copy=False)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        kept = self._keeping_zeros(ufunc, *inputs) if method == "__call__" and not options else None
        if kept is None:
            return getattr(ufunc, method)(*map(np.asarray, inputs), **options)
        return kept if isinstance(kept, np.ndarray) else Sparse(kept)

    def _keeping_zeros(self, ufunc: np.ufunc, *inputs: Any) -> Any:
        first, *rest = (each.stored if isinstance(each, Sparse) else each for each in inputs)
        other = inputs[-1] if inputs[0] is self else inputs[0]
        if ufunc is np.absolute:
            return abs(first)
        if ufunc is np.matmul:
            return first @ rest[0]
        if ufunc is np.multiply and np.ndim(other) <= 2:
            return self.stored * (other.stored if isinstance(other, Sparse) else other)
        if ufunc is np.add and isinstance(other, Sparse):
            return first + rest[0]
        if ufunc is np.power and inputs[0] is self and np.ndim(other) == 0 and other > 0:
            return first.power(other)
        return None

    @cached_property
    def _by_rows(self) -> Any:
        return self.stored.tocsr()

    @property
    def T(self) -> "Sparse":
        return Sparse(self.stored.T)

    def transpose(self, *axes: int) -> "Sparse":
        return self.T

    def sum(self, axes: tuple[int, ...]) -> Any:
        return self.stored.sum(axes[0] if len(axes) == 1 else None)

    def var(self) -> float:
        mean = self.stored.sum() / self.size
        return float((((self.stored.data - mean) ** 2).sum() + (self.size - self.stored.nnz) * mean**2) / self.size)

    def block(self, rows: np.ndarray, columns: np.ndarray) -> "Sparse":
        """The places on each axis are distinct, and in rising order."""
        if len(rows) == len(self) and len(columns) < self.shape[1]:
            return Sparse(self.stored.tocsc()[:, columns])
        chosen = self._by_rows[rows]
        return Sparse(chosen if len(columns) == self.shape[1] else chosen[:, columns])


def as_floats(array: Any) -> Any:
    """An array of floats, or a Sparse for one of SciPy's sparse matrices."""
    if hasattr(array, "tocsr"):
        from scipy.sparse import csr_array

        stored = csr_array(array, dtype=float, copy=True)
        stored.sum_duplicates()
        return Sparse(stored)
    return array if isinstance(array, Sparse) else np.asarray(array, dtype=float)


def as_rows(points: Any) -> Any:
    """The same, and one point becomes a matrix of one row."""
    floats = as_floats(points)
    return floats if floats.ndim >= 2 else np.atleast_2d(floats)
