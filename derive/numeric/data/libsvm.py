"""LIBSVM text: a label, then `index:value` for each feature that is not zero."""

import math
import re

import numpy as np

from derive.errors import InputError
from derive.numeric.data.numbers import ENTRIES, shown, to_float
from derive.numeric.data.table import Table

_ROW = re.compile(r"^[ \t]*+(?:[^\s,;:#]++[ \t]++)?(?:qid:\d++[ \t]++)?\d++:[^\s,;:]++(?:[ \t]|$)", re.M)


def is_libsvm(text: str) -> bool:
    lines = [line for line in text.split("\n", 100)[:100] if len(line.partition("#")[0].split()) > 1]
    return 2 * sum(_ROW.match(line) is not None for line in lines) >= len(lines) > 0


def read_libsvm(text: str, path: str, label: str | None) -> Table:
    if label is not None:
        raise InputError(f"{path}: --label chooses a column, but in a LIBSVM file the label always comes first")
    lines, labels, rows = [], [], []
    for line, content in enumerate(text.split("\n"), 1):
        if words := content.partition("#")[0].split():
            lines.append(line)
            labels.append("" if ":" in words[0] else words.pop(0))
            rows.append(_entries(words, f"{path}: row {line}"))
    first = 0 if any(0 in row for row in rows) else 1
    count = max(max(row, default=first) for row in rows) - first + 1
    if count * len(rows) > ENTRIES:
        raise InputError(f"{path}: {len(rows):,} rows of {count:,} features pass the limit of {ENTRIES:,} cells")
    cells = np.full((len(rows), count + 1), "0", dtype=object)
    cells[:, 0] = labels
    for place, row in zip(cells, rows, strict=True):
        place[[index - first + 1 for index in row]] = list(row.values())
    return Table(path, cells, cells, tuple(lines), tuple(range(1, count + 2)), None, 0, True, first)


def _entries(words: list[str], place: str) -> dict[int, str]:
    entries: dict[int, str] = {}
    for column, word in enumerate(words, 2):
        index, _, value = word.partition(":")
        if index == "qid":
            continue
        if not index.isdecimal() or len(index) > 18 or math.isnan(to_float(value)):
            raise InputError(f"{place}, column {column}: {shown(word)} is not an index and a number, such as 3:0.5")
        if int(index) in entries:
            raise InputError(f"{place}, column {column}: feature {index} is given twice")
        entries[int(index)] = value
    return entries
