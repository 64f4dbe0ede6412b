"""CSV, TSV and their kin: finds the delimiter, the header and the rows that hold data."""

import csv
import io
import re
from collections import Counter
from typing import NamedTuple

import numpy as np

from derive.errors import InputError
from derive.numeric.data.decimal_marks import with_decimal_points
from derive.numeric.data.numbers import ENTRIES, shown
from derive.numeric.data.table import MISSING, Table

_DELIMITERS = "\t;|,"  # a file that has an earlier one in most rows may have commas in its numbers
_SAMPLE = 200  # rows that decide the layout
_NUMERIC = re.compile(r"\s*[-+−]?(?:[.,]?\d[\d.,'’/\s]*+(?:[eE][-+]?\d+)?|inf|infinity)\s*", re.I)
_ROW_NAMES = frozenset({"", "unnamed: 0", "id", "index", "#", "rownames"})


class _Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)

    @property
    def has_number(self) -> bool:
        return any(_NUMERIC.fullmatch(cell) or (cell.strip().casefold() or "-") in MISSING for cell in self.cells)


def read_delimited(text: str, path: str, label: str | None) -> Table:
    delimiter = _delimiter(text)
    header, rows, notices = _layout(_rows(text, delimiter, path))
    if not rows:
        raise InputError(f"{path}: no row of numbers was found")
    cells = _rectangle(rows, header, path)
    names = [cell.strip() for cell in header.cells] if header else []
    names = (names + [""] * cells.shape[1])[: cells.shape[1]]
    kept = [k for k, name in enumerate(names) if name or any(cell.strip() for cell in cells[:, k])]
    if header and len(kept) > 1 and _names_rows(names[kept[0]], cells[:, kept[0]]) and label != names[kept[0]]:
        notices.append(f"column {kept.pop(0) + 1} is skipped, since it names the rows")
    cells = cells[:, kept]
    plain = with_decimal_points(
        cells, delimiter, lambda row, column: f"{path}: row {rows[row].line}, column {kept[column] + 1}"
    )
    titles = tuple(names[k] for k in kept) if header else None
    columns = tuple(k + 1 for k in kept)
    chosen = len(kept) - 1 if label is None else _label_column(label, titles, columns, path)
    lines = tuple(row.line for row in rows)
    return Table(path, cells, plain, lines, columns, titles, chosen, label is not None, None, tuple(notices))


def _delimiter(text: str) -> str:
    if declared := re.match(r'"?sep=(.)"?[^\w\n]*\n', text):
        return declared[1]
    sample = [line for line in text.split("\n", _SAMPLE)[:_SAMPLE] if re.search(r"\d", line) and line[0] != "#"]
    lines = [re.sub(r'"[^"]*"', "0", line).strip() for line in sample]
    # Titles stand at the top, so the later rows decide.
    lines = lines[len(lines) // 3 :]
    return next((each for each in _DELIMITERS if 2 * sum(each in line for line in lines) >= len(lines) > 0), " ")


def _rows(text: str, delimiter: str, path: str) -> list[_Row]:
    if delimiter == " ":
        text = re.sub(r"(?m)[^\S\n]+", " ", text).replace(" \n", "\n").removesuffix(" ")
    if text.count(delimiter) > ENTRIES:
        raise InputError(f"{path}: it has more than the limit of {ENTRIES:,} cells")
    if '"' not in text and delimiter != " ":  # splitting is faster than the csv module
        lines = enumerate(text.split("\n"), 1)
        return [_Row(line, each.split(delimiter)) for line, each in lines if each.strip(delimiter + " \t\u00a0")]
    rows, line = [], 1
    try:
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        for cells in reader:
            if cells and (cells[0].strip() or "".join(cells).strip()):
                rows.append(_Row(line, cells))
            line = reader.line_num + 1
    except (csv.Error, ValueError) as error:
        raise InputError(f"{path}: row {line}: {error}; is a quotation mark left open?") from None
    return rows


def _layout(rows: list[_Row]) -> tuple[_Row | None, list[_Row], list[str]]:
    """The header, the data, and what is skipped. A row that may be a damaged sample stays, and is reported later."""
    comments = [row for row in rows if _is_comment(row)]
    rows = [row for row in rows if not _is_comment(row)]
    sample = [row.filled for row in rows[:_SAMPLE] if row.has_number]
    if not sample:
        return None, [], []
    width = max(Counter(sample).items(), key=lambda item: (item[1], item[0]))[0]
    first = next(k for k, row in enumerate(rows) if row.filled >= width and row.has_number)
    headers = [k for k in range(first) if not rows[k].has_number and _may_head(rows[k], width)]
    header: _Row | None
    if headers:
        header, start = rows[headers[-1]], headers[-1] + 1
    elif _is_numbered_header(rows[first : first + 3]):
        header, start = rows[first], first + 1
    else:
        start = next(k for k, row in enumerate(rows) if row.has_number)
        header = _commented_header([row for row in comments if row.line < rows[start].line], width)
    end = len(rows)
    while width > 1 and rows[end - 1].filled == 1 and not rows[end - 1].has_number:
        end -= 1
    skipped = [row for row in (*rows[:start], *rows[end:]) if row is not header]
    notices = [f"row {row.line} is skipped as a title or note" for row in skipped[:10]]
    if header and header.has_number:
        notices.append(f"row {header.line} is taken as the header")
    data = [row for row in rows[start:end] if header is None or row.cells != header.cells]
    if header and data and header.filled == len(header.cells) == len(data[0].cells) - 1 == width - 1:
        header = _Row(header.line, ["", *header.cells])  # R leaves the column of row names without a title
    return header, data, notices


def _is_comment(row: _Row) -> bool:
    first = row.cells[0]
    return first[:1] == "#" and not re.fullmatch(r"#[A-Z/0]+[!?]?", first)  # a spreadsheet's error is no comment


def _may_head(row: _Row, width: int) -> bool:
    return row.filled >= width or row.filled == width - 1 > 1


def _commented_header(comments: list[_Row], width: int) -> _Row | None:
    """NumPy writes its header as a comment."""
    if not comments:
        return None
    line, (first, *rest) = comments[-1]
    header = _Row(line, [first.lstrip("# "), *rest] if first.strip("# ") or len(rest) < width else rest)
    return header if len(header.cells) == width and not header.has_number else None


def _is_numbered_header(rows: list[_Row]) -> bool:
    """pandas numbers the columns that have no name: `0,1,2,3`, `,0,1` or `0,1,target`."""
    cells = [cell.strip() for cell in rows[0].cells]
    numbers = [cell for cell in cells if _NUMERIC.fullmatch(cell)]
    if len(rows) < 2 or len(numbers) < 2 or numbers != [str(k) for k in range(len(numbers))]:
        return False
    named_last = bool(cells[-1]) and cells[-1] not in numbers and all(_NUMERIC.fullmatch(r.cells[-1]) for r in rows[1:])
    decimals_follow = any("." in cell for row in rows[1:] for cell in row.cells)
    return named_last or (len(numbers) >= 3 and decimals_follow)


def _rectangle(rows: list[_Row], header: _Row | None, path: str) -> np.ndarray:
    width = len(header.cells) if header else Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    if len(rows) * width > ENTRIES:
        raise InputError(f"{path}: it has more than the limit of {ENTRIES:,} cells")
    for line, cells in rows:
        if len(cells) != width:
            if "".join(cells[width:]).strip():
                where = f"row {line}, column {width + 1}"
                raise InputError(f"{path}: {where}: the row has {len(cells)} cells, but the table has {width} columns")
            cells[:] = cells[:width] + [""] * (width - len(cells))
    return np.array([row.cells for row in rows], dtype=object)


def _names_rows(title: str, cells: np.ndarray) -> bool:
    distinct = len(set(cells)) == len(cells)
    return title.casefold() in _ROW_NAMES and distinct and not any("." in cell or "," in cell for cell in cells)


def _label_column(label: str, header: tuple[str, ...] | None, columns: tuple[int, ...], path: str) -> int:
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
