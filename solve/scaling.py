"""Units for the rows and columns of a sparse matrix, in which its entries are near 1."""

from typing import Any

import numpy as np

from solve.arithmetic import or_one

_SWEEPS = 12


def balance(matrix: Any, groups: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Factors for the rows and the columns, after which the entries in each have a mean square of 1.

    Unlike scaling by the largest entry, this has one answer whatever units the data came in. `groups` has two
    numbers for each row, and the row's factor is the geometric mean of the factors of those groups.
    """
    (height, width), squares = matrix.shape, matrix.power(2)
    rows, in_column = np.ones(height), np.bincount(squares.indices, minlength=width)

    def pooled(values: np.ndarray) -> np.ndarray:
        return values if groups is None else np.bincount(groups.ravel(), np.tile(values, 2))

    in_group = pooled(np.diff(squares.indptr))
    for _ in range(_SWEEPS):
        columns = or_one(in_column / (rows @ squares))
        change = or_one(in_group / pooled(rows * (squares @ columns)))
        rows = rows * (change if groups is None else np.sqrt(change[groups[0]] * change[groups[1]]))
    return np.sqrt(rows), np.sqrt(columns)


def scaled(matrix: Any, rows: np.ndarray, columns: np.ndarray) -> Any:
    """A copy of a matrix in compressed rows, with each row and each column times its factor."""
    copy = matrix.copy()
    copy.data *= np.repeat(rows, np.diff(copy.indptr))
    copy.data *= columns[copy.indices]
    return copy


def typical(values: np.ndarray) -> float:
    """The root mean square of those that are not zero, or 1."""
    return float(or_one(np.linalg.norm(values) / np.sqrt(np.count_nonzero(values) or 1)))
