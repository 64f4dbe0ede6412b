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
        require(np.abs(values - values.T) <= 1e-13 * np.abs(values).max(), "symmetric")
    if quantity.definite:
        _check_definite(quantity, values)


def _check_definite(quantity: Quantity, matrix: np.ndarray) -> None:
    lengths = np.sqrt(np.abs(np.diag(matrix)))
    lengths[lengths == 0] = lengths.max() or 1
    least, rounding = np.linalg.eigvalsh(matrix / lengths / lengths[:, None])[0], len(matrix) * 1e-15
    if least < -rounding or (quantity.definite == "positive" and least <= rounding):
        fact = "positive definite" if quantity.definite == "positive" else "positive semidefinite"
        found = f"it has the eigenvalue {np.linalg.eigvalsh(matrix)[0]:.6g}" if least < -rounding else "it is singular"
        raise InputError(f"{quantity.name} must be {fact}, but {found}")
