"""The linear system of a Newton step, [[H, Jᵀ], [J, 0]], which is sparse and may be singular."""

from contextlib import suppress
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg.lapack import dgetrf, dgetrs
from scipy.sparse.linalg import splu

from solve.arithmetic import or_one
from solve.scaling import scaled

_DAMPINGS = (1e-10, 1e-7)
_BORDER_DAMPING = 1e-20  # as a share of the others: only so that no pivot is zero
_REFINEMENTS = 6
_THIN = 6  # entries in a row, on average, of the part that is factorised sparsely
_STRIP_ENTRIES = 4_000_000


class Saddle:
    """A factor of the damped matrix, which gives a short step where there are many.

    `units` are those of the variables and then of the multipliers. The Hessian may have a border of further rows
    and columns, and then stands for what is left when they are eliminated.
    """

    def __init__(self, hessian: Any, jacobian: Any, units: np.ndarray) -> None:
        (count, size), border = jacobian.shape, hessian.shape[0] - jacobian.shape[1]
        wider = sparse.csr_array((jacobian.data, jacobian.indices, jacobian.indptr), shape=(count, size + border))
        matrix = sparse.block_array(
            [[hessian, wider.T.tocsr()], [wider, sparse.csr_array((count, count))]], format="csr"
        )
        signs = np.repeat([1, _BORDER_DAMPING, -1], [size, border, count])
        self.own, self.units = np.abs(signs) == 1, np.insert(units, size, np.zeros(border))
        for _ in range(2):
            self.units /= np.sqrt(or_one(abs(scaled(matrix, self.units, self.units)).max(axis=1).toarray()))
        self.units[~self.own] = 1
        self.order = np.argsort(np.diff(matrix.indptr), kind="stable")
        self.matrix = matrix = scaled(matrix, self.units, self.units)[self.order][:, self.order]
        for damping in _DAMPINGS:
            with suppress(RuntimeError):  # rounding has cancelled a pivot
                self.factor = _Arrow(matrix + sparse.diags_array(damping * signs[self.order]))
                return
        raise np.linalg.LinAlgError

    def solve(self, target: np.ndarray) -> np.ndarray:
        whole, solution = np.zeros((2, len(self.own)))
        whole[self.own] = target * self.units[self.own]
        ordered = whole[self.order]
        for _ in range(_REFINEMENTS):
            solution += self.factor.solve(ordered - self.matrix @ solution)
        whole[self.order] = solution
        return (whole * self.units)[self.own]


class _Arrow:
    """A factor of a symmetric matrix whose fullest rows come last.

    The thin part is eliminated first. Of a table of samples, that leaves the square of its shorter side.
    """

    def __init__(self, matrix: Any) -> None:
        size = matrix.shape[0]
        last_places = np.maximum(np.repeat(np.arange(size), np.diff(matrix.indptr)), matrix.indices)
        cut = self.cut = max(1, int((np.bincount(last_places, minlength=size).cumsum() <= _THIN * size).sum()))
        self.thin, self.edge = (
            splu(matrix[:cut, :cut].tocsc(), "NATURAL", 0, panel_size=1, options={"SymmetricMode": True}),
            matrix[cut:, :cut],
        )
        rest, width = matrix[cut:, cut:].toarray(order="F"), max(1, _STRIP_ENTRIES // cut)
        edge = self.edge.toarray() if 8 * self.edge.nnz > cut * len(rest) else self.edge
        for first in range(0, len(rest), width):
            rest[:, first : first + width] -= edge @ self.thin.solve(self.edge[first : first + width].toarray().T)
        self.full = dgetrf(rest, overwrite_a=True)[:2] if len(rest) else None

    def solve(self, target: np.ndarray) -> np.ndarray:
        head = self.thin.solve(target[: self.cut])
        if self.full is None:
            return head
        tail = dgetrs(*self.full, target[self.cut :] - self.edge @ head)[0]
        return np.append(head - self.thin.solve(tail @ self.edge), tail)
