"""A table with one sample a row. Whether it has a label, and of what kind, is for the problem to say."""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np

from derive.errors import InputError
from derive.numeric.data.numbers import BadEntry, Numbers, from_strings, shown, to_float

MISSING = frozenset({"", "nan", "na", "n/a", "#n/a", "null", "?"})
POSITIVE = frozenset({"yes", "y", "true", "t", "pos", "positive", "+", "plus", "ja", "oui", "wahr", "vrai"})
NEGATIVE = frozenset({"no", "n", "false", "f", "neg", "negative", "-", "minus", "nein", "non", "falsch", "faux"})


@dataclass(frozen=True)
class Classes:
    """Labels as -1 and +1, with the user's spelling of each. None is a class that does not occur."""

    signs: Numbers
    negative: str | None
    positive: str | None

    def name(self, sign: float) -> str:
        return (self.positive or "+1") if sign >= 0 else (self.negative or "-1")

    def describe(self) -> str:
        pairs = ((self.negative, "-1"), (self.positive, "+1"))
        return ", ".join(f"{name} is {sign}" for name, sign in pairs if name is not None)


@dataclass(frozen=True, eq=False)
class Table:
    path: str
    cells: np.ndarray  # strings as written, in an array of objects
    plain: np.ndarray  # the same, with numbers spelled as Python spells them
    lines: tuple[int, ...]  # where each row stands in the file
    columns: tuple[int, ...]  # where each column stands in the file
    header: tuple[str, ...] | None
    label: int
    label_is_certain: bool = False
    notices: tuple[str, ...] = ()

    @property
    def rows(self) -> int:
        return len(self.lines)

    @property
    def width(self) -> int:
        return len(self.columns)

    @property
    def names(self) -> tuple[str, ...]:
        return self.header or tuple(str(column) for column in self.columns)

    @property
    def label_name(self) -> str:
        return self.names[self.label]

    @property
    def feature_count(self) -> int:
        return self.width - 1

    def features(self) -> Numbers:
        if self.width < 2:
            raise InputError(f"{self.path}: it has one column, but a label and at least one feature are needed")
        return self._numbers(self._feature_columns())

    def targets(self) -> Numbers:
        column = self._numbers([self.label])
        return Numbers(column.floats[:, 0], column.written[:, 0])

    def many_classes(self) -> np.ndarray:
        """Each sample's label: numbers if all are, or else words."""
        written, keys = self._labels()
        own = [keys[spelling] for spelling in written]
        names = {key: spelling for spelling, key in reversed(keys.items())}
        return np.array([names[key] for key in own] if any(isinstance(key, str) for key in names) else own)

    def _labels(self) -> tuple[list[str], dict[str, float | str]]:
        written = [cell.strip() for cell in self.cells[:, self.label]]
        values = dict(zip(written, self.plain[:, self.label], strict=True))
        for spelling in values:
            if spelling.casefold() in MISSING:
                raise self._error(written.index(spelling), self.label, "the label is missing")
        return written, _class_keys(values)

    def classes(self) -> Classes:
        written, keys = self._labels()
        counts = Counter(keys[spelling] for spelling in written)
        names = {keys[spelling]: spelling for spelling in reversed(keys)}
        if len(counts) > 2:
            first, second, third = (names[key] for key, _ in counts.most_common(3))
            problem = f"{shown(third)} is a third class, beside {shown(first)} and {shown(second)}"
            raise self._error(written.index(third), self.label, f"{problem}; --label chooses another column")
        signs = _signs(list(counts))
        named = {sign: names[key] for key, sign in signs.items()}
        return Classes(Numbers.of([signs[keys[spelling]] for spelling in written]), named.get(-1), named.get(1))

    def unlabelled(self) -> Numbers:
        """The samples of a problem that has no labels: every column, but one that is plainly a label."""
        words = all(math.isnan(to_float(cell)) for cell in self.plain[:, self.label])
        if self.width > 1 and (self.label_is_certain or words):
            return self.features()
        return self._numbers(list(range(self.width)))

    def samples(self, like: "Table | int") -> Numbers:
        """New samples for a model with that many features, or for one trained on that table's features."""
        count = like if isinstance(like, int) else like.feature_count
        if isinstance(like, Table) and like.header and self.header:
            wanted = [like.header[k] for k in like._feature_columns()]
            if len(set(wanted)) == count and all(self.header.count(name) == 1 for name in wanted):
                return self._numbers([self.header.index(name) for name in wanted])
        if self.width == count:
            return self._numbers(list(range(count)))
        if self.width == count + 1:
            label = self.label if isinstance(like, int) or self.label_is_certain else like.label
            return self._numbers([k for k in range(self.width) if k != label])
        raise InputError(f"{self.path}: it has {self.width} columns, but the model takes {count} features")

    def _feature_columns(self) -> list[int]:
        return [k for k in range(self.width) if k != self.label]

    def _numbers(self, columns: list[int]) -> Numbers:
        try:
            return from_strings(np.ascontiguousarray(self.plain[:, columns]))
        except BadEntry as error:
            row, column = error.place[0], columns[error.place[1]]
            cell = self.cells[row, column].strip()
            problem = f"{shown(cell)} is not a finite number" if cell else "the cell is empty"
            if column != self.label and self.rows > 2 and np.isnan([to_float(c) for c in self.plain[:, column]]).all():
                problem += "; if this column holds the labels, name it with --label"
            raise self._error(row, column, problem) from None

    def _error(self, row: int, column: int, problem: str) -> InputError:
        name = f" ({shown(self.header[column])})" if self.header else ""
        return InputError(f"{self.path}: row {self.lines[row]}, column {self.columns[column]}{name}: {problem}")


def _class_keys(values: dict[str, str]) -> dict[str, float | str]:
    """What makes two labels one class: `1`, `+1` and `1.0` are, and so are `Yes` and `yes` beside `no`."""
    numbers = {spelling: to_float(plain) for spelling, plain in values.items()}
    fold = len(values) > 2
    return {
        spelling: number if not math.isnan(number) else spelling.casefold() if fold else spelling
        for spelling, number in numbers.items()
    }


def _signs(keys: list[float | str]) -> dict[float | str, int]:
    """The smaller number, the word of denial or the earlier word is -1."""

    def rank(key: float | str) -> tuple[float, str]:
        if isinstance(key, float):
            return key, ""
        return (key.casefold() in POSITIVE) - (key.casefold() in NEGATIVE) + 0.5, key

    if len(keys) == 1:
        return {keys[0]: 1 if rank(keys[0])[0] > 0 else -1}
    return dict(zip(sorted(keys, key=rank), (-1, 1), strict=True))
