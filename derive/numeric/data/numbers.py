"""Numbers as floats for the solver, and as fractions for exact answers."""

import math
import re
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from derive.errors import InputError
from derive.numeric.data.sparse import MOST_CELLS, Sparse

FILE_BYTES = 200_000_000
ENTRIES = MOST_CELLS
MOST_EXACT_ENTRIES = 2_000_000
_DIGITS = 400

_NUMBER = re.compile(r"[-+]?(?:(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d{1,3})?|\d++/0*+[1-9]\d*+)")


@dataclass(frozen=True, eq=False)
class Numbers:
    floats: Any  # an array, or a Sparse
    written: np.ndarray  # the same shape: decimal strings, or numbers that stand for their shortest decimal

    @classmethod
    def of(cls, values: Any) -> "Numbers":
        if isinstance(values, Sparse):
            sparse: Any = values
            return cls(sparse, sparse)
        written = np.asarray(values)
        if written.dtype.kind == "f" and written.dtype != np.float64:
            written = written.astype(str)  # 0.1 in single precision is still 1/10
        return cls(written.astype(float), written)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.floats.shape

    @cached_property
    def exact(self) -> np.ndarray:
        """Fractions, in an array of objects. 0.1 is 1/10."""
        flat = self.written.ravel().tolist()
        known = {each: each if isinstance(each, Fraction) else parse_number(str(each)) for each in set(flat)}
        return np.array([known[each] for each in flat], dtype=object).reshape(self.shape)


def is_worth_filling(shape: tuple[int, ...], stored: int) -> bool:
    """Whether a sparse matrix is small enough for exact arithmetic, or so full that an ordinary array is faster."""
    return math.prod(shape) <= max(MOST_EXACT_ENTRIES, min(4 * stored, ENTRIES))


def parse_number(text: str) -> Fraction:
    """A decimal such as `0.1` or `1e-4`, or a fraction such as `1/3`."""
    spelled = text.strip().replace("−", "-")
    if len(spelled) > _DIGITS or not _NUMBER.fullmatch(spelled):
        raise InputError(f"{shown(text)} is not a finite number such as 0.1, 1e-4 or 1/3")
    value = Fraction(spelled) if "/" in spelled else Fraction(*Decimal(spelled).as_integer_ratio())
    if value.numerator.bit_length() - value.denominator.bit_length() > 1022:
        raise InputError(f"{shown(text)} is too large for floating point")
    return value


class BadEntry(Exception):
    def __init__(self, place: tuple[int, ...]) -> None:
        self.place = place


def from_strings(strings: np.ndarray) -> Numbers:
    """Raises BadEntry at the first that is no finite number."""
    try:
        floats = strings.astype(float)
        # Python's own syntax would let 1_000 pass.
        if np.isfinite(floats).all() and "_" not in "".join(strings.ravel().tolist()):
            return Numbers(floats, strings)
    except ValueError:
        pass
    floats = np.array([to_float(each) for each in strings.ravel().tolist()]).reshape(strings.shape)
    if np.isnan(floats).any():
        raise BadEntry(tuple(int(k) for k in np.unravel_index(np.argmax(np.isnan(floats)), floats.shape)))
    return Numbers(floats, strings)


def to_float(text: str) -> float:
    """NaN for anything but a finite number."""
    try:
        value = float(parse_number(text)) if "/" in text or "−" in text or "_" in text else float(text)
    except (ValueError, InputError):
        return math.nan
    return value if math.isfinite(value) else math.nan


def shown(text: str) -> str:
    return repr(text if len(text) <= 40 else text[:40] + "…")
