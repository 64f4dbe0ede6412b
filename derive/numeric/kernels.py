"""Kernels as numbers: scikit-learn's linear, polynomial and Gaussian ones, and any that is written in LaTeX."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike
from sympy import Expr, Rational, exp

from derive.algebra.expr import Index, Total
from derive.errors import InputError
from derive.numeric import kernel_values
from derive.numeric.data import parse_number
from derive.numeric.data.sparse import Sparse, as_floats, as_rows
from derive.numeric.kernel_values import FEATURES, first, second

Settings = Mapping[str, str | float | Fraction]

LARGEST_DEGREE = 100
# Expanding ‖u - v‖² costs this many roundings, counted as γ‖u‖²; beyond it the differences are taken directly.
_MILD_CANCELLATION = 1e3

_k = Index("k", FEATURES)
_INNER = Total(first(_k) * second(_k), _k)
_DISTANCE = Total((first(_k) - second(_k)) ** 2, _k)


@dataclass(frozen=True)
class Kernel:
    name: str  # "linear", "poly", "rbf" or "custom"
    latex: str
    parameters: Mapping[str, Fraction]
    formula: Expr

    def block(self, left: ArrayLike, right: ArrayLike) -> np.ndarray:
        """K at every row of `left` against every row of `right`."""
        return self.against(right)(as_rows(left))

    def diagonal(self, points: ArrayLike) -> np.ndarray:
        return _finite(kernel_values.on_diagonal(self.formula, as_floats(points)))

    def against(self, samples: ArrayLike) -> Callable[[ArrayLike], np.ndarray]:
        """A function from one point to its row of K, or from several to their rows."""
        right = as_floats(samples)
        is_filled = len(right) and not isinstance(right, Sparse)
        if self.name == "rbf" and is_filled and (quick := _gaussian_rows(float(self.parameters["gamma"]), right)):
            return quick

        def rows(points: ArrayLike) -> np.ndarray:
            left = as_floats(points)
            values = _finite(kernel_values.on_blocks(self.formula, as_rows(left), right))
            return values[0] if left.ndim == 1 else values

        return rows

    def exact(self, left: Sequence[Fraction], right: Sequence[Fraction]) -> Fraction | None:
        """K at two rational points, or None if this kernel's values need not be rational."""
        if not kernel_values.is_rational(self.formula):
            return None
        try:
            return kernel_values.in_fractions(self.formula, left, right)
        except ZeroDivisionError:
            raise InputError("the kernel divides by zero on these samples") from None


def make_kernel(spec: str, settings: Settings | None = None, samples: ArrayLike | None = None) -> Kernel:
    """The kernel named linear, poly or rbf, or written in LaTeX. Settings that it does not use are ignored.

    As in scikit-learn, degree is 3, coef0 is 0, and gamma is "scale": 1 / (d · variance of the samples), or 1
    without samples.
    """
    given = settings or {}

    def setting(name: str) -> Fraction | None:
        if name not in given:
            return None
        try:
            return parse_number(str(given[name]))
        except InputError as error:
            raise InputError(f"{name}: {error}") from None

    if spec == "linear":
        return Kernel(spec, r"x^\top x'", {}, _INNER)
    if spec not in ("poly", "rbf"):
        from derive.numeric.kernel_reading import read_kernel

        formula, parameters = read_kernel(spec, setting)
        return Kernel("custom", spec.strip().strip("$"), parameters, formula)

    rule = str(given.get("gamma", "scale"))
    gamma = _default_gamma(rule, samples) if rule in ("scale", "auto") else setting("gamma")
    if gamma is None or gamma <= 0:
        raise InputError(f"gamma must be positive, and is {rule}")
    if spec == "rbf":
        return Kernel(spec, r"\exp(-\gamma \|x - x'\|^2)", {"gamma": gamma}, exp(-Rational(gamma) * _DISTANCE))
    degree, constant = setting("degree") if "degree" in given else Fraction(3), setting("coef0") or Fraction(0)
    if degree is None or degree.denominator != 1 or not 1 <= degree <= LARGEST_DEGREE:
        raise InputError(f"degree must be a whole number from 1 to {LARGEST_DEGREE}, and is {given['degree']}")
    return Kernel(
        spec,
        rf"(\gamma\, x^\top x' + c_0)^{{{degree}}}",
        {"gamma": gamma, "degree": degree, "coef0": constant},
        (Rational(gamma) * _INNER + Rational(constant)) ** int(degree),
    )


def _default_gamma(rule: str, samples: ArrayLike | None) -> Fraction:
    if samples is None:
        return Fraction(1)
    points = as_floats(samples)
    spread = float(points.var()) if rule == "scale" else 1.0
    return Fraction(repr(1 / (points.shape[1] * spread))) if spread else Fraction(1)


def _gaussian_rows(gamma: float, samples: np.ndarray) -> Callable[[ArrayLike], np.ndarray] | None:
    """Rows by one product and one exponential, where that loses no accuracy."""
    centre = samples.mean(axis=0)
    centred = samples - centre
    lengths = gamma * np.einsum("ij,ij->i", centred, centred)
    if lengths.max() > _MILD_CANCELLATION:
        return None
    table = np.ascontiguousarray(np.vstack([2 * gamma * centred.T, -lengths, np.full(len(samples), -gamma)]))

    def rows(points: ArrayLike) -> np.ndarray:
        moved = np.asarray(points, dtype=float) - centre
        extended = np.ones((*moved.shape[:-1], len(table)))
        extended[..., :-2] = moved
        extended[..., -1] = (moved * moved).sum(axis=-1)
        exponents = extended @ table
        return np.exp(exponents, out=exponents)

    return rows


def _finite(values: np.ndarray) -> np.ndarray:
    if not np.isfinite(values).all():
        raise InputError("the kernel overflows or is undefined on these samples")
    return values
