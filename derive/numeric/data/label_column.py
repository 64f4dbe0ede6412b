"""Which column of a table holds the labels or targets, and which columns are only remarks."""

import re
from itertools import takewhile

import numpy as np

from derive.errors import InputError
from derive.numeric.data.numbers import shown
from derive.numeric.data.table import MISSING, NEGATIVE, POSITIVE

LABEL_NAMES = frozenset({"y", "label", "labels", "class", "target"})

_REMARK_NAMES = frozenset({"remark", "note", "comment", "description"})
_QUANTITY = re.compile(r"\W*\d")  # such as $5 or 12 kg


def requested(label: str, header: tuple[str, ...] | None, columns: tuple[int, ...], path: str) -> int:
    """The column that `--label` gives by name or number."""
    names = header or ()
    found = [k for k, name in enumerate(names) if name == label.strip()]
    found = found or [k for k, name in enumerate(names) if name.casefold() == label.strip().casefold()]
    found = found or [k for k, column in enumerate(columns) if str(column) == label.strip()]
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(f"{path}: {len(found)} columns are named {shown(label)}; give --label the column's number")
    choices = ", ".join(map(shown, names[:12])) + ", …" * (len(names) > 12) or f"{columns[0]} to {columns[-1]}"
    raise InputError(f"{path}: --label {shown(label)} is none of its columns: {choices}")


def headed_as_label(header: tuple[str, ...], cells: np.ndarray, path: str) -> int | None:
    names = [name.casefold() for name in header]
    found = [k for k, name in enumerate(names) if name in LABEL_NAMES - {"y"}]
    if not found and not _y_is_a_coordinate(names, cells[:, -1]):
        found = [k for k, name in enumerate(names) if name == "y"]
    if len(found) > 1 and found[-1] != len(names) - 1:
        rivals = " and ".join(shown(header[k]) for k in found[:2])
        raise InputError(f"{path}: both {rivals} could head the labels; choose one with --label")
    return found[-1] if found else None


def headed_as_remarks(header: tuple[str, ...], cells: np.ndarray) -> list[int]:
    named = (k for k, name in enumerate(header) if name.casefold().removesuffix("s") in _REMARK_NAMES)
    return [k for k in named if not all(map(_QUANTITY.match, cells[:, k]))]


def closing_text(cells: np.ndarray, label: int) -> list[int]:
    """The columns of text that end the rows, after the label."""
    return list(takewhile(lambda k: _is_text(cells[:, k]), range(cells.shape[1] - 1, label, -1)))


def _y_is_a_coordinate(names: list[str], last: np.ndarray) -> bool:
    """It is beside x, unless the last column can hold neither targets nor two classes."""
    return "x" in names and (not _is_text(last) or len(_words(last) - MISSING) == 2)


def _is_text(column: np.ndarray) -> bool:
    """Quantities with units, truth values and gaps are features to be mended, and are not passed over."""
    return not any(map(_QUANTITY.match, column)) and not _words(column) <= MISSING | POSITIVE | NEGATIVE


def _words(column: np.ndarray) -> set[str]:
    return {cell.strip().casefold() for cell in column}
