"""Numbers and arrays as plain words, which rounding errors do not change."""

from fractions import Fraction
from typing import Any

import numpy as np

_DIGITS = 5
_NOISE = 1e-9  # relative to the largest entry of the same array
_LONGEST_FRACTION = 15
_MOST_ENTRIES = 24


def number(value: Any) -> str:
    if isinstance(value, Fraction) and len(str(value)) <= _LONGEST_FRACTION:
        return str(value)
    # Rounding twice keeps an exact tie, such as 0.109375, from falling either way.
    return f"{float(f'{float(value) + 0.0:.8g}'):.{_DIGITS}g}".replace("inf", "∞")


def denoised(values: Any) -> np.ndarray:
    array = np.asarray(values)
    if array.dtype == object or not array.size:
        return array
    return np.where(np.abs(array) <= _NOISE * np.abs(array).max(), 0.0, array)


def array(values: Any) -> str:
    """A number, or entries in nested brackets. A long array is cut short."""
    entries = denoised(values)
    if entries.size <= _MOST_ENTRIES:
        return _nested(entries.tolist())
    shape = " by ".join(map(str, entries.shape))
    zeros = entries.size - np.count_nonzero(entries)
    return f"({', '.join(map(number, entries.flat[:6]))}, …), {shape} entries" + f", {zeros} zero" * bool(zeros)


def _nested(entries: Any) -> str:
    if not isinstance(entries, list):
        return number(entries)
    return f"({', '.join(map(_nested, entries))})" if len(entries) != 1 else _nested(entries[0])
