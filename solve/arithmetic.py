"""Linear algebra in floats and in fractions behind one face, so that each algorithm is written once.

An exact array has dtype object and holds FLINT's `fmpq`.
"""

from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat

NOISE = 1e-13  # a float this small beside the terms that it sums is taken for zero


def is_exact(array: Any) -> bool:
    return np.asarray(array).dtype == object


def rational(array: Any) -> np.ndarray:
    """Integers or Fractions as an exact array."""
    array = np.asarray(array, dtype=object)
    return _array([fmpq(t.numerator, t.denominator) for t in array.flat], array.shape)


def fractions(array: Any) -> np.ndarray:
    """An exact array as Python's Fractions."""
    array = np.asarray(array, dtype=object)
    return _array([Fraction(int(t.numerator), int(t.denominator)) for t in array.flat], array.shape)


def zeros(shape: int | tuple[int, ...], like: Any) -> np.ndarray:
    return np.full(shape, fmpq(0), dtype=object) if is_exact(like) else np.zeros(shape)


def noise(sizes: Any) -> Any:
    """The rounding error to expect of sums whose terms have these sizes."""
    return 0 if is_exact(sizes) else NOISE * sizes


def dot(left: Any, right: Any) -> Any:
    """The product of vectors and matrices. FLINT clears denominators once, which NumPy's objects would not."""
    if left.dtype != object and right.dtype != object:
        return left @ right
    if not (isinstance(left, np.ndarray) and isinstance(right, np.ndarray)):
        return left @ right
    shape = left.shape[:-1] + right.shape[1:]
    rows, columns = np.atleast_2d(left), right[:, None] if right.ndim == 1 else right
    if left.ndim == 1 or right.ndim == 1:
        used = (left if left.ndim == 1 else right).astype(bool)
        rows, columns = rows[:, used], columns[used]
    return _array((_matrix(rows) * _matrix(columns)).entries(), shape)[()]


def inverse(matrix: np.ndarray) -> np.ndarray:
    return _array(_matrix(matrix).inv().entries(), matrix.shape) if is_exact(matrix) else np.linalg.inv(matrix)


def solutions(matrix: np.ndarray, target: np.ndarray) -> tuple[np.ndarray | None, np.ndarray]:
    """One solution of `matrix @ x = target`, and a basis of the null space as columns.

    In fractions the solution is None if there is none. In floats it is the least-squares one.
    """
    return _exact_solutions(matrix, target) if is_exact(matrix) else _float_solutions(matrix, target)


def _exact_solutions(matrix: np.ndarray, target: np.ndarray) -> tuple[np.ndarray | None, np.ndarray]:
    width = matrix.shape[1]
    echelon, rank = _matrix(np.column_stack([matrix, target])).rref()
    reduced = _array(echelon.entries(), (len(matrix), width + 1))[:rank]
    pivots = reduced.astype(bool).argmax(axis=1)
    solvable = width not in pivots
    reduced, pivots = reduced[pivots < width], pivots[pivots < width]
    loose = np.setdiff1d(np.arange(width), pivots)
    solution, null = zeros(width, matrix), zeros((width, len(loose)), matrix)
    solution[pivots] = reduced[:, -1]
    null[pivots] = -reduced[:, loose]
    null[loose, np.arange(len(loose))] = fmpq(1)
    return solution if solvable else None, null


def _float_solutions(matrix: np.ndarray, target: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    height, width = matrix.shape
    if not matrix.size:
        return np.zeros(width), np.eye(width)
    rows = or_one(np.abs(matrix).max(axis=1))
    columns = or_one(np.abs(matrix / rows[:, None]).max(axis=0))
    left, singular, right = np.linalg.svd(matrix / rows[:, None] / columns, full_matrices=height < width)
    rank = int((singular > 10 * NOISE * singular[0]).sum())
    solution = np.zeros(width)
    for _ in range(2):  # the second pass removes the rounding of the first
        solution += (
            right[:rank].T @ (left[:, :rank].T @ ((target - matrix @ solution) / rows) / singular[:rank]) / columns
        )
    null = np.where(np.abs(right[rank:].T) > 100 * NOISE, right[rank:].T, 0)
    return solution, null / columns[:, None]


def or_one(scales: np.ndarray) -> np.ndarray:
    """Scales that are safe to divide by."""
    return np.where(np.isfinite(scales) & (scales > 0), scales, 1.0)


def _matrix(array: np.ndarray) -> fmpq_mat:
    height, width = array.shape
    return fmpq_mat(height, width, array.ravel().tolist())


def _array(entries: list[Any], shape: tuple[int, ...]) -> np.ndarray:
    return np.fromiter(entries, dtype=object, count=len(entries)).reshape(shape)
