"""What generated code may call."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import truediv
from typing import Any

import numpy as np
from flint import fmpq

from solve.arithmetic import determinant, dot, inverse, is_definite, rational


@dataclass(frozen=True)
class Numbers:
    """A number system: how it makes a ratio of integers, and 0 or 1 of a truth value."""

    ratio: Callable[[int, int], Any]
    indicator: Callable[[Any], Any]


FLOAT = Numbers(lambda p, q: np.float64(truediv(p, q)), lambda truth: np.asarray(truth, dtype=float))
EXACT = Numbers(fmpq, lambda truth: np.where(truth, rational(1), rational(0))[()])


def _take(array: Any, *picks: np.ndarray | None) -> np.ndarray:
    """The array at the picked places of some axes."""
    places = [np.arange(length) if pick is None else pick for pick, length in zip(picks, array.shape, strict=True)]
    if not isinstance(array, np.ndarray):
        return array.block(*places)
    for axis, pick in enumerate(picks):
        array = array if pick is None else array.take(pick, axis)
    return array


def _spread(array: Any, shape: tuple[int, ...]) -> np.ndarray:
    return np.broadcast_to(array, shape).copy()


def _log_beside_zero(array: Any) -> Any:
    """A logarithm that is finite at zero, so that 0 log 0 comes to 0."""
    return np.log(np.where(array == 0, np.finfo(float).smallest_subnormal, array))


def _greatest(body: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    return np.where(np.any(allowed, axis=-1), np.where(allowed, body, np.min(body)).max(axis=-1), np.nan)[()]


def _log_sum_exp(exponents: np.ndarray, rank: int) -> Any:
    """Over that many last axes."""
    return np.logaddexp.reduce(exponents.reshape(*exponents.shape[:-rank], -1), axis=-1)


def _log_det(matrices: Any) -> Any:
    """Of a symmetric matrix it is defined only where that is definite, as duality has it."""
    matrices = np.asarray(matrices, dtype=float)
    signs, values = np.linalg.slogdet(matrices)
    for place in np.ndindex(signs.shape):
        matrix = matrices[place]
        is_symmetric = np.abs(matrix - matrix.T).max() <= 1e-9 * np.abs(matrix).max()
        if not signs[place] > 0 or (is_symmetric and not is_definite(matrix)):
            values = np.full(signs.shape, np.nan)
    return values


FUNCTIONS: dict[str, Any] = {
    **{name: getattr(np, name) for name in ("arange", "einsum", "exp", "log", "log1p", "maximum", "sign", "tanh")},
    **{name: getattr(np, name) for name in ("asarray", "logaddexp", "logical_and", "logical_not", "logical_or")},
    "det": determinant,
    "dot": dot,
    "inverted": inverse,
    "log_det": _log_det,
    "greatest": _greatest,
    "log_beside_zero": _log_beside_zero,
    "log_sum_exp": _log_sum_exp,
    "spread": _spread,
    "take": _take,
}
