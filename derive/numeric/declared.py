"""Whether an array is what the problem declares it to be."""

from typing import Any

import numpy as np

from derive.algebra.quantity import Quantity
from derive.errors import InputError
from derive.numeric.data.sparse import Sparse

LARGEST_ENTRY = 1e100  # products of three stay within floating point


def check_facts(quantity: Quantity, values: Any) -> None:
    if isinstance(values, Sparse):
        says_more = quantity.signs or quantity.low or quantity.high or quantity.symmetric or quantity.definite
        values = np.asarray(values) if says_more else values.stored.data

    def require(holds: np.ndarray, fact: str) -> None:
        if not np.all(holds):
            place = np.unravel_index(np.argmin(holds), values.shape)
            entry = f"its entry {', '.join(str(k + 1) for k in place)} is" if place else "it is"
            raise InputError(f"{quantity.name} must be {fact}, but {entry} {values[place]:.12g}")

    require(np.abs(values) <= LARGEST_ENTRY, f"a finite number within ±{LARGEST_ENTRY:g}")
    if quantity.signs:
        require(np.abs(values) == 1, "-1 or +1")
    if low := quantity.low:
        above = values > float(low.value) if low.strict else values >= float(low.value)
        require(above, f"{'greater than' if low.strict else 'at least'} {low.value}")
    if high := quantity.high:
        below = values < float(high.value) if high.strict else values <= float(high.value)
        require(below, f"{'less than' if high.strict else 'at most'} {high.value}")
    if quantity.symmetric or quantity.definite:
        # A product such as A.T @ D @ A is symmetric only up to rounding.
        require(np.abs(values - values.swapaxes(-1, -2)) <= 1e-13 * np.abs(values).max(), "symmetric")
    for place in np.ndindex(values.shape[:-2]) if quantity.definite else ():
        _check_definite(quantity, values[place], f"its matrix {place[0] + 1}" if place else "it")


def least_eigenvalue(matrices: np.ndarray) -> float:
    """Of symmetric matrices, each scaled to a diagonal of ones, so that it does not depend on units."""
    lengths = np.sqrt(np.abs(np.diagonal(matrices, axis1=-2, axis2=-1)))
    lengths = np.where(lengths == 0, lengths.max() or 1, lengths)
    scaled = matrices / lengths[..., None] / lengths[..., None, :]
    return float(np.linalg.eigvalsh(scaled).min()) if np.isfinite(scaled).all() else np.nan


def _check_definite(quantity: Quantity, matrix: np.ndarray, which: str) -> None:
    least, rounding = least_eigenvalue(matrix), len(matrix) * 1e-15
    if least < -rounding or (quantity.definite == "positive" and least <= rounding):
        fact = "positive definite" if quantity.definite == "positive" else "positive semidefinite"
        found = f"has the eigenvalue {np.linalg.eigvalsh(matrix)[0]:.6g}" if least < -rounding else "is singular"
        raise InputError(f"{quantity.name} must be {fact}, but {which} {found}")
