"""Symmetric matrices as vectors, and the semidefinite cone as Newton's method sees it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isqrt
from typing import Any

import numpy as np
from scipy import sparse

from solve.arithmetic import or_one

_STIFFEST = 1e8  # stands for the infinite weight of a direction in which the matrix must stay zero


def packing(size: int, order: int) -> Any:
    """Orthonormal columns that span `size` entries which form symmetric matrices, or all of them if the order is 0.

    A packed matrix is its lower triangle row by row, with √2 on the entries off the diagonal, as Clarabel has it.
    """
    if not order:
        return sparse.eye_array(size, format="csr")
    rows, columns = np.indices((order, order)).reshape(2, -1)
    low, high = np.minimum(rows, columns), np.maximum(rows, columns)
    weights = np.where(rows == columns, 1, 0.5**0.5)
    one = sparse.csr_array((weights, (np.arange(order**2), high * (high + 1) // 2 + low)))
    return sparse.kron(sparse.eye_array(size // order**2), one, format="csr")


def order_of(packed_size: int) -> int:
    return isqrt(2 * packed_size)


def scaling_groups(size: int, matrices: Sequence[slice], groups: np.ndarray | None = None) -> np.ndarray:
    """Two groups for each row, as `balance` takes them. Only a scaling D M D keeps a matrix semidefinite."""
    pairs = np.tile(np.arange(size) if groups is None else groups, (2, 1))
    for span in matrices:
        pairs[:, span] = size + span.start + np.array(np.tril_indices(order_of(span.stop - span.start)))
    return pairs


@dataclass(frozen=True)
class Complementary:
    """A packed matrix M and its multiplier Z, in like units, near to M ⪰ 0, Z ⪰ 0 and M Z = 0.

    Those hold just where Z and M are the positive and the negative part of Z - M, and that is what is linearised.
    """

    matrix: np.ndarray
    multiplier: np.ndarray

    @cached_property
    def _basis(self) -> Any:
        order = order_of(len(self.matrix))
        return packing(order**2, order)

    @cached_property
    def _spectrum(self) -> tuple[np.ndarray, np.ndarray]:
        whole = self._basis @ (self.multiplier - self.matrix)
        return np.linalg.eigh(whole.reshape(isqrt(len(whole)), -1))

    def _part(self, sign: int) -> np.ndarray:
        values, axes = self._spectrum
        return (axes * np.maximum(sign * values, 0) @ axes.T).ravel() @ self._basis

    @property
    def projected(self) -> np.ndarray:
        """A multiplier that is semidefinite, and exactly zero if the matrix is definite."""
        return self._part(1)

    def multiplier_after(self, fall: np.ndarray) -> np.ndarray:
        """Z when M has fallen by so much, to first order."""
        return self.projected + self.stiffness((self._part(-1) - self.matrix + fall)[None])[0]

    def stiffness(self, changes: np.ndarray) -> np.ndarray:
        """For each row, how Z rises as M falls by that row."""
        values, axes = self._spectrum
        push, room = (np.add.outer(part, part) for part in (np.maximum(values, 0), np.maximum(-values, 0)))
        weights = push / or_one(np.maximum(room, push / _STIFFEST))
        whole = (changes @ self._basis.T).reshape(len(changes), *axes.shape)
        return (axes @ (weights * (axes.T @ whole @ axes)) @ axes.T).reshape(len(changes), axes.size) @ self._basis
