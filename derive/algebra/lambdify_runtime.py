"""What generated code may call."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import truediv
from typing import Any

import numpy as np
from flint import fmpq

from solve.arithmetic import dot, rational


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


FUNCTIONS: dict[str, Any] = {
    **{name: getattr(np, name) for name in ("arange", "einsum", "exp", "log", "log1p", "maximum", "sign", "tanh")},
    **{name: getattr(np, name) for name in ("asarray", "logaddexp", "logical_and", "logical_not", "logical_or")},
    "dot": dot,
    "greatest": _greatest,
    "log_beside_zero": _log_beside_zero,
    "spread": _spread,
    "take": _take,
}
