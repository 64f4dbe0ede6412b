"""A displayed formula, and how it is broken into lines of a given width."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from derive.algebra.printing import plain

# In characters of the Unicode form, which is about proportional to the typeset width.
PAGE, PHONE = 96, 54

_MARKS = re.compile(r"\\\||[(){}\[\]|]| (?=[-+] |\\text\{ and)|(?<=,) (?=\\quad)")
_INDENT = r"\quad "


class Row(NamedTuple):
    """One line, cut where the lines are aligned."""

    left: str
    right: str

    @property
    def is_continuation(self) -> bool:
        return self.right.startswith(_INDENT)


@dataclass(frozen=True)
class Display:
    rows: tuple[Row, ...]

    def lines(self, width: int = PAGE) -> list[Row]:
        rows = list(self.rows)
        first = rows[0]
        margin = max(len(plain(row.left)) for row in rows)
        is_cramped = 3 * margin > width and margin + len(plain(first.right)) > width
        if is_cramped and not first.left.endswith(r"\quad") and not any(row.left for row in rows[1:]):
            rows[:1], margin = [Row("", first.left), Row("", first.right)], 0
        lines = []
        for left, right in rows:
            opening, *continued = _broken(right, width - margin)
            lines += [Row(left, opening), *(Row("", _INDENT + line.removeprefix(_INDENT)) for line in continued)]
        return lines

    def latex(self, width: int = PAGE, environment: str = "aligned") -> str:
        lines = self.lines(width)
        if len(lines) == 1:
            return " ".join(lines[0]).strip()
        body = " \\\\\n".join(f"{left} & {right}".strip() for left, right in lines)
        return f"\\begin{{{environment}}}\n{body}\n\\end{{{environment}}}"


def _broken(latex: str, width: int) -> list[str]:
    lines: list[str] = []
    for piece in _pieces(latex):
        if lines and len(plain(f"{lines[-1]} {piece}")) <= width:
            lines[-1] += f" {piece}"
        else:
            lines.append(piece)
    return lines


def _pieces(latex: str) -> Iterator[str]:
    """Cut before each term, conjunction and range that stands outside all brackets and bars."""
    opened: list[str] = []
    start = 0
    for found in _MARKS.finditer(latex):
        mark = found[0]
        if mark == " ":
            if not opened:
                yield latex[start : found.start()]
                start = found.end()
        elif opened and (mark in ")}]" or (mark.endswith("|") and opened[-1] == mark)):
            opened.pop()
        else:
            opened.append(mark)
    yield latex[start:]
