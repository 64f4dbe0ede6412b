"""A point of a large polyhedron in fractions. Floats find a vertex, and only its tight rows are solved exactly."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from solve.arithmetic import or_one, rational, solutions, zeros
from solve.polish import MOST_EXACT_FREE, simple_fraction


@dataclass(frozen=True)
class Entries:
    """A sparse matrix of any kind of number. Entries in the same place add up."""

    values: np.ndarray
    rows: np.ndarray
    columns: np.ndarray
    shape: tuple[int, int]

    @staticmethod
    def of_diagonal(values: np.ndarray) -> "Entries":
        return Entries(values, np.arange(len(values)), np.arange(len(values)), (len(values),) * 2)

    @staticmethod
    def stacked(blocks: Sequence["Entries"]) -> "Entries":
        """One above the other."""
        tops = np.cumsum([0, *(block.shape[0] for block in blocks)])
        parts = ((block.values, block.rows + top, block.columns) for block, top in zip(blocks, tops, strict=False))
        values, rows, columns = map(np.concatenate, zip(*parts, strict=True))
        return Entries(values, rows, columns, (int(tops[-1]), blocks[0].shape[1]))

    @property
    def T(self) -> "Entries":
        return Entries(self.values, self.columns, self.rows, self.shape[::-1])

    def __matmul__(self, vector: np.ndarray) -> np.ndarray:
        product, used = zeros(self.shape[0], self.values), vector.astype(bool)[self.columns]
        np.add.at(product, self.rows[used], self.values[used] * vector[self.columns[used]])
        return product

    def among(self, rows: np.ndarray, columns: np.ndarray | None = None) -> "Entries":
        """Only the rows and columns that these masks choose."""
        columns = np.ones(self.shape[1], dtype=bool) if columns is None else columns
        kept = rows[self.rows] & columns[self.columns]
        places = (rows.cumsum() - 1)[self.rows[kept]], (columns.cumsum() - 1)[self.columns[kept]]
        return Entries(self.values[kept], *places, (int(rows.sum()), int(columns.sum())))

    def filled(self) -> np.ndarray:
        matrix = zeros(self.shape, self.values)
        np.add.at(matrix, (self.rows, self.columns), self.values)
        return matrix

    def in_floats(self) -> Any:
        from scipy.sparse import csr_array

        places = self.rows.astype(np.int32), self.columns.astype(np.int32)
        return csr_array((self.values.astype(float, copy=False), places), shape=self.shape)


def vertex(
    matrix: Entries, limits: np.ndarray, equal: np.ndarray, signed: np.ndarray, falling: np.ndarray | None = None
) -> np.ndarray | None:
    """A point with `matrix @ x <= limits`, equality where `equal`, x >= 0 where `signed`, and `falling @ x < 0`."""
    from scipy.optimize import linprog
    from scipy.sparse import csr_array, vstack

    rows, ends = matrix.in_floats(), limits.astype(float)
    level, heights = rows[equal], ends[equal]
    if falling is not None:
        slopes = falling.astype(float)
        level, heights = vstack([level, csr_array(slopes[None] / or_one(np.abs(slopes).max()))]), np.append(heights, -1)
    bounds = np.column_stack([np.where(signed, 0, -np.inf), np.full(len(signed), np.inf)])
    rough = linprog(np.zeros(len(signed)), rows[~equal], ends[~equal], level, heights, bounds).x
    if rough is None:
        return None
    point, used = zeros(len(rough), limits), np.abs(rough) > 1e-13 * or_one(np.abs(rough).max())
    point[used] = rational([simple_fraction(value) for value in rough[used]])
    pattern = abs(rows).sign()
    tight = equal | (rows @ rough - ends >= -1e-9 * (abs(rows) @ np.abs(rough) + np.abs(ends)))
    tight &= pattern @ used > 0
    # A variable that only one tight row holds, such as a slack, meets that row afterwards.
    lone = used & (tight.astype(float) @ pattern == 1)
    core = tight & (pattern @ lone == 0), used & ~lone
    if core[1].sum() > MOST_EXACT_FREE:
        return None
    correction, _ = solutions(matrix.among(*core).filled(), (limits - matrix @ point)[core[0]])
    if correction is None:
        return None
    point[core[1]] += correction
    pairs = pattern[tight][:, lone].tocoo()
    places, first = np.unique(np.flatnonzero(tight)[pairs.row], return_index=True)
    takers, unit = np.flatnonzero(lone)[pairs.col[first]], zeros(len(point), limits)
    unit[takers] += 1
    point[takers] += (limits - matrix @ point)[places] / (matrix @ unit)[places]
    excess = matrix @ point - limits
    holds = np.where(equal, excess == 0, excess <= 0).all() and (point[signed] >= 0).all()
    return point if holds and (falling is None or falling @ point < 0) else None
