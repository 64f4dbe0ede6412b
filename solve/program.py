"""What the solvers take: a convex minimisation, as arrays and callables."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from solve.arithmetic import dot, zeros

Progress = Callable[[str], None]


class TooLarge(Exception):
    """The method cannot take a problem of this size."""

    def __init__(self, method: str, counted: str, size: int, limit: int) -> None:
        super().__init__(f"{method} takes at most {limit:,} {counted}, and this problem has {size:,}")
        self.size, self.limit = size, limit


@dataclass(frozen=True)
class Region:
    """lower <= z <= upper and rows @ z <= limits, with equality where `equal`. A missing bound is a float infinity."""

    lower: np.ndarray
    upper: np.ndarray
    rows: np.ndarray
    limits: np.ndarray
    equal: np.ndarray

    @staticmethod
    def without_bounds(rows: np.ndarray, limits: np.ndarray, equal: np.ndarray) -> "Region":
        endless = np.full(rows.shape[1], np.inf, dtype=rows.dtype)
        return Region(-endless, endless, rows, limits, equal)

    @property
    def size(self) -> int:
        return len(self.lower)

    @cached_property
    def floored(self) -> np.ndarray:
        return self.lower != -np.inf

    @cached_property
    def capped(self) -> np.ndarray:
        return self.upper != np.inf

    @property
    def has_empty_box(self) -> bool:
        both = self.floored & self.capped
        return bool((self.lower[both] > self.upper[both]).any())

    def clip(self, point: np.ndarray) -> np.ndarray:
        point = point.copy()
        point[self.floored] = np.maximum(point[self.floored], self.lower[self.floored])
        point[self.capped] = np.minimum(point[self.capped], self.upper[self.capped])
        return point

    def snap(self, point: np.ndarray, near: Any) -> np.ndarray:
        """Floats that are this near to a bound, or to zero, are put on it."""
        point = np.where(np.abs(point) <= near, self.clip(np.zeros(self.size)), point)
        nearest = np.where(point - self.lower <= self.upper - point, self.lower, self.upper)
        return np.where(np.abs(point - nearest) <= near, nearest, point)

    def at_bound(self, point: np.ndarray) -> np.ndarray:
        return (point == self.lower) | (point == self.upper)

    def excess(self, point: np.ndarray) -> np.ndarray:
        return dot(self.rows, point) - self.limits

    def within(self, subset: np.ndarray, point: np.ndarray) -> "Region":
        """The region of some variables, while the rest stay as they are in `point`."""
        rest = point.copy()
        rest[subset] = zeros(len(subset), point)
        lower, upper = self.lower[subset], self.upper[subset]
        return replace(self, lower=lower, upper=upper, rows=self.rows[:, subset], limits=-self.excess(rest))

    def descent(self, point: np.ndarray, slopes: np.ndarray) -> np.ndarray:
        """How steeply the objective falls along each variable, in a direction that its bounds allow."""
        flat = zeros(len(point), point)
        rising, falling = np.where(point == self.upper, flat, -slopes), np.where(point == self.lower, flat, slopes)
        return np.maximum(rising, falling)


@dataclass(frozen=True)
class Curved:
    """Constraints `values(z) <= 0` that are not affine."""

    values: Callable[[np.ndarray], np.ndarray]
    jacobian: Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Program:
    objective: Callable[[np.ndarray], Any]
    gradient: Callable[[np.ndarray], np.ndarray]
    region: Region
    # Given for a quadratic objective only: the Hessian at chosen rows and columns, each in rising order.
    hessian: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None
    factored: bool = False  # whether a whole gradient costs about as much as a few rows of the Hessian
    curved: Curved | None = None


@dataclass(frozen=True)
class Quadratic:
    """A small program in full: ½ z·hessian·z + linear·z over a region. Without a Hessian it is linear."""

    hessian: np.ndarray | None
    linear: np.ndarray
    region: Region

    def gradient(self, point: np.ndarray) -> np.ndarray:
        return self.linear if self.hessian is None else dot(self.hessian, point) + self.linear
