"""How an answer is judged: by the KKT conditions and the gap, whichever solver gave it."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import Literal

import numpy as np

Status = Literal["optimal", "infeasible", "unbounded", "inaccurate"]

TOLERANCE = 1e-9
DEGENERATE_TOLERANCE = 1e-7  # with a matrix inequality, where nothing meets the other
ROUNDING = 2e-16
LEEWAY = 1e3  # for what an error could cost, beside the objective

_MIXING = 1e-5


@dataclass(frozen=True)
class Residuals:
    """How far each KKT condition and the gap are from zero, relative to the size of the terms that they sum."""

    gap: float
    primal: float
    dual: float
    complementarity: float
    stationarity: float

    @property
    def worst(self) -> float:
        return max(astuple(self))

    @property
    def small(self) -> bool:
        return self.worst <= TOLERANCE


@dataclass(frozen=True)
class Sums:
    """Values, and for each the sum of the absolute values of its terms."""

    values: np.ndarray
    sizes: np.ndarray

    @property
    def error(self) -> float:
        """How far the values are from zero. No sum is held to more than the rounding of the largest one."""
        return _ratio(self.values, self.sizes + ROUNDING * self.sizes.max(initial=0))


@dataclass(frozen=True)
class Family:
    """Constraints that are at most zero, or zero, with their multipliers if they are the primal's."""

    sums: Sums
    equality: bool
    multipliers: np.ndarray | None = None

    @property
    def violations(self) -> np.ndarray:
        return np.abs(self.sums.values) if self.equality else np.maximum(self.sums.values, 0)


def mixed(sizes: np.ndarray) -> np.ndarray:
    """Sizes raised to a small share of the largest, and in a square matrix to those of the diagonal beside them."""
    sizes = sizes + _MIXING * sizes.max(initial=0)
    return (
        np.maximum(sizes, _diagonal_scales(sizes)) if sizes.ndim > 1 and sizes.shape[-1] == sizes.shape[-2] else sizes
    )


def semidefinite(sums: Sums, multipliers: np.ndarray | None) -> Family:
    """Matrices that are negative semidefinite, as eigenvalues that are at most zero, each with its multiplier.

    Each matrix is first scaled so that the terms on its diagonal have the size 1, whatever units the data came in.
    """
    scales = _diagonal_scales(
        np.maximum(sums.sizes, sums.sizes.max() * ROUNDING) if sums.sizes.any() else 1 + sums.sizes
    )
    scaled = sums.values / scales
    values, axes = np.linalg.eigh(np.where(np.isfinite(scaled), scaled, 1))
    weights = None if multipliers is None else (multipliers * scales @ axes * axes).sum(axis=-2)
    return Family(Sums(values, np.full(values.shape, float(sums.sizes.any()))), False, weights)


def _diagonal_scales(matrices: np.ndarray) -> np.ndarray:
    roots = np.sqrt(np.diagonal(matrices, axis1=-2, axis2=-1))
    return roots[..., None] * roots[..., None, :]


def judge(
    primal: Sums,
    dual: float,
    constraints: Sequence[Family],
    dual_constraints: Sequence[Family],
    gradients: Sequence[Sums],
) -> Residuals:
    """The residuals of a pair of points, from the values of the problem's own formulas there."""
    worth = primal.sizes + abs(dual)
    feasibility, signs, slackness = [0.0], [0.0], [0.0]
    for family in constraints:
        assert family.multipliers is not None
        largest = np.abs(family.multipliers).max(initial=0)
        feasibility.append(_ratio(family.violations, family.sums.sizes))
        # Large terms that cancel can hide a violation. What it could cost must be small beside the objective too.
        hidden = largest * family.violations + ROUNDING * np.abs(family.multipliers) * family.sums.sizes
        feasibility.append(_ratio(hidden, LEEWAY * worth))
        if not family.equality:
            signs.append(_ratio(np.minimum(family.multipliers, 0), largest))
            slackness.append(_ratio(family.multipliers * family.sums.values, largest * family.sums.sizes))
    return Residuals(
        gap=_ratio(primal.values - dual, worth),
        primal=max(feasibility),
        dual=max(*signs, 0.0, *(_ratio(family.violations, family.sums.sizes) for family in dual_constraints)),
        complementarity=max(slackness),
        stationarity=max((gradient.error for gradient in gradients), default=0.0),
    )


def _ratio(errors: np.ndarray, sizes: np.ndarray) -> float:
    """The largest relative error. One that is undefined counts as 1, as does an error as large as its terms."""
    with np.errstate(all="ignore"):
        ratios = np.where(np.equal(errors, 0), 0, np.where(np.isfinite(sizes), np.abs(errors) / sizes, 1))
    return float(np.fmin(ratios, 1).max(initial=0))
