"""Units for the rows and columns of a sparse matrix, in which its entries are near 1."""

from typing import Any

import numpy as np

from solve.arithmetic import or_one

_SWEEPS = 12


def balance(matrix: Any, groups: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Factors for the rows and the columns, after which the entries in each have a mean square of 1.

    Unlike scaling by the largest entry, this has one answer whatever units the data came in. Rows with the same
    number in `groups` get the same factor.
    """
    height, width = matrix.shape
    squares, groups = matrix.power(2), np.arange(height) if groups is None else groups
    in_group, in_column = np.bincount(groups, np.diff(squares.indptr)), np.bincount(squares.indices, minlength=width)
    rows = np.ones(height)
    for _ in range(_SWEEPS):
        columns = or_one(in_column / (rows @ squares))
        rows = or_one(in_group / np.bincount(groups, squares @ columns))[groups]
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
