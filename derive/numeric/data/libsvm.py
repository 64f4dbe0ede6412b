"""LIBSVM text: a label, then `index:value` for each feature that is not zero."""

import math
import re
from dataclasses import dataclass, field

import numpy as np

from derive.errors import InputError
from derive.numeric.data.numbers import ENTRIES, Numbers, from_strings, is_worth_filling, shown, to_float
from derive.numeric.data.sparse import Sparse
from derive.numeric.data.table import Table

_ROW = re.compile(r"^[ \t]*+(?:[^\s,;:#]++[ \t]++)?(?:qid:\d++[ \t]++)?\d++:[^\s,;:]++(?:[ \t]|$)", re.M)


@dataclass(frozen=True, eq=False)
class SparseTable(Table):
    """Its one column of cells holds the labels. The features are those that the file lists."""

    listed: Numbers = field(kw_only=True)
    row_of: np.ndarray = field(kw_only=True)
    index_of: np.ndarray = field(kw_only=True)

    @property
    def first_index(self) -> int:
        return int(self.index_of.min(initial=1))

    @property
    def feature_count(self) -> int:
        return int(self.index_of.max(initial=1)) - self.first_index + 1

    def features(self) -> Numbers:
        return self._matrix(self.first_index, self.feature_count)

    def unlabelled(self) -> Numbers:
        return self.features()

    def samples(self, like: Table | int) -> Numbers:
        first = like.first_index if isinstance(like, SparseTable) else self.first_index
        count = like if isinstance(like, int) else like.feature_count
        if self.first_index < first or self.index_of.max(initial=first) >= first + count:
            raise InputError(f"{self.path}: it has features beyond the {count} that the model takes")
        return self._matrix(first, count)

    def _matrix(self, first: int, count: int) -> Numbers:
        shape, places = (self.rows, count), (self.row_of, self.index_of - first)
        if not is_worth_filling(shape, len(self.row_of)):
            from scipy.sparse import csr_array

            return Numbers.of(Sparse(csr_array((self.listed.floats, places), shape)))
        floats, written = np.zeros(shape), np.full(shape, "0", dtype=object)
        floats[places], written[places] = self.listed.floats, self.listed.written
        return Numbers(floats, written)


def is_libsvm(text: str) -> bool:
    lines = [line for line in text.split("\n", 100)[:100] if len(line.partition("#")[0].split()) > 1]
    return 2 * sum(_ROW.match(line) is not None for line in lines) >= len(lines) > 0


def read_libsvm(text: str, path: str, label: str | None) -> Table:
    if label is not None:
        raise InputError(f"{path}: --label chooses a column, but in a LIBSVM file the label always comes first")
    if text.count(":") > ENTRIES:
        raise InputError(f"{path}: it holds more than the limit of {ENTRIES:,} numbers")
    lines, labels, rows = [], [], []
    for line, content in enumerate(text.split("\n"), 1):
        if words := content.partition("#")[0].split():
            lines.append(line)
            labels.append("" if ":" in words[0] else words.pop(0))
            rows.append(_entries(words, f"{path}: row {line}"))
    cells = np.array(labels, dtype=object)[:, None]
    return SparseTable(
        *(path, cells, cells, tuple(lines), (1,), None, 0, True),
        listed=from_strings(np.array([value for row in rows for value in row.values()], dtype=object)),
        row_of=np.repeat(np.arange(len(rows)), list(map(len, rows))),
        index_of=np.array([index for row in rows for index in row], dtype=int),
    )


def _entries(words: list[str], place: str) -> dict[int, str]:
    entries: dict[int, str] = {}
    for column, word in enumerate(words, 2):
        index, _, value = word.partition(":")
        if index == "qid":
            continue
        if not index.isdecimal() or len(index) > 18 or math.isnan(to_float(value)):
            raise InputError(f"{place}, column {column}: {shown(word)} is not an index and a number, such as 3:0.5")
        if int(index) > ENTRIES:
            raise InputError(f"{place}, column {column}: feature {index} is past the limit of {ENTRIES:,} features")
        if int(index) in entries:
            raise InputError(f"{place}, column {column}: feature {index} is given twice")
        entries[int(index)] = value
    return entries
