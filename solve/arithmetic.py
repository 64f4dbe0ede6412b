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


def inverse(matrices: Any) -> np.ndarray:
    """Of a matrix, or of each in a stack. In floats it is NaN where one is singular."""
    matrices = np.asarray(matrices)
    if is_exact(matrices):
        return _array([t for matrix in _stacked(matrices) for t in matrix.inv().entries()], matrices.shape)
    try:
        return np.linalg.inv(matrices)
    except np.linalg.LinAlgError:
        return np.full(matrices.shape, np.nan)


def determinant(matrices: Any) -> Any:
    if is_exact(matrices):
        return _array([matrix.det() for matrix in _stacked(matrices)], matrices.shape[:-2])[()]
    return np.linalg.det(matrices)


def is_definite(matrices: np.ndarray) -> bool:
    """Whether symmetric matrices of floats are all positive definite."""
    try:
        return bool(np.isfinite(np.linalg.cholesky(matrices)).all())
    except np.linalg.LinAlgError:
        return False


def is_semidefinite(matrices: np.ndarray) -> bool:
    """Whether symmetric matrices of fractions all are: no coefficient of det(t I + M) is negative."""
    return all(c >= 0 for matrix in _stacked(matrices) for c in (-matrix).charpoly().coeffs())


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


def _stacked(matrices: np.ndarray) -> list[fmpq_mat]:
    return [_matrix(matrices[place]) for place in np.ndindex(matrices.shape[:-2])]


def _array(entries: list[Any], shape: tuple[int, ...]) -> np.ndarray:
    return np.fromiter(entries, dtype=object, count=len(entries)).reshape(shape)
