"""Decimal commas and thousands separators. One file keeps one convention, and an unclear one is refused."""

import re
from collections.abc import Callable

import numpy as np

from derive.errors import InputError
from derive.numeric.data.numbers import shown

_SEPARATOR = "\0"  # no text holds one
_GROUPING = re.compile(r"(?<=\d)[ \u00a0\u202f\u2009'’](?=\d{3}(?!\d))")
_THOUSANDS = r"[1-9]\d{{0,2}}(?:{0}\d{{3}})"


def _cell(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\0\s*+[-+−]?(?:{pattern})\s*+(?=\0)")


def _proof_of(mark: str, other: str) -> re.Pattern[str]:
    """Matches a cell that is a number only if `mark` is the decimal mark."""
    fraction = rf"(?!{_THOUSANDS.format(mark)}\s*\0)\d*+{mark}\d++(?:[eE][-+]?\d+)?"
    return _cell(rf"{fraction}|{_THOUSANDS.format(other)}+(?:{mark}\d+|{other}\d{{3}})")


_COMMA, _POINT = _proof_of(",", r"\."), _proof_of(r"\.", ",")
_EITHER = _cell(_THOUSANDS.format(","))


def with_decimal_points(cells: np.ndarray, delimiter: str, place: Callable[[int, int], str]) -> np.ndarray:
    """The cells with plain decimal points and no thousands separators."""
    joined = original = _SEPARATOR + _SEPARATOR.join(cells.ravel().tolist()) + _SEPARATOR
    if any(mark in joined for mark in " \u00a0\u202f\u2009'’"):
        joined = _GROUPING.sub("", joined)

    def at(match: re.Match[str]) -> str:
        row, column = divmod(joined.count(_SEPARATOR, 0, match.start()), cells.shape[1])
        return f"{place(row, column)}: {shown(cells[row, column].strip())}"

    if "," in joined:
        comma, point = _COMMA.search(joined), _POINT.search(joined) if "." in joined else None
        if comma and point:
            mark = "comma" if comma.start() > point.start() else "point"
            later = max(comma, point, key=lambda match: match.start())
            raise InputError(f"{at(later)} has a decimal {mark}, unlike the numbers before it; use one kind")
        either = None if comma or point else _EITHER.search(joined)
        if either and delimiter != ";":
            raise InputError(f"{at(either)} may have a decimal comma or a thousands separator; write it without commas")
        joined = _ungrouped(joined, ".").replace(",", ".") if comma or either else _ungrouped(joined, ",")
    if joined == original:
        return cells
    return np.array(joined.split(_SEPARATOR)[1:-1], dtype=object).reshape(cells.shape)


def _ungrouped(joined: str, mark: str) -> str:
    if mark not in joined:
        return joined
    grouped = _cell(_THOUSANDS.format(re.escape(mark)) + r"+(?:[.,]\d+)?")
    return grouped.sub(lambda match: match[0].replace(mark, ""), joined)
