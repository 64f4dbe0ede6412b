"""CSV, TSV and their kin: finds the delimiter, the header and the rows that hold data."""

import csv
import io
import re
from collections import Counter
from typing import NamedTuple

import numpy as np

from derive.errors import InputError
from derive.numeric.data.decimal_marks import with_decimal_points
from derive.numeric.data.label_column import LABEL_NAMES, closing_text, headed_as_label, headed_as_remarks, requested
from derive.numeric.data.numbers import ENTRIES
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
    cells, columns = cells[:, kept], tuple(k + 1 for k in kept)
    titles = tuple(names[k] for k in kept) if header else None
    if label is not None:
        named: int | None = requested(label, titles, columns, path)
    else:
        named = headed_as_label(titles, cells, path) if titles else None
    remarks = {*headed_as_remarks(titles or (), cells), *([] if named is None else closing_text(cells, named))} - {
        named
    }
    used = [k for k in range(len(columns)) if k not in remarks] or list(range(len(columns)))
    notices += [f"column {columns[k]} is skipped, since it holds text" for k in sorted(remarks) if k not in used]
    cells, columns, titles = cells[:, used], tuple(columns[k] for k in used), titles and tuple(titles[k] for k in used)
    plain = with_decimal_points(
        cells, delimiter, lambda row, column: f"{path}: row {rows[row].line}, column {columns[column]}"
    )
    lines, chosen = tuple(row.line for row in rows), len(used) - 1 if named is None else used.index(named)
    return Table(path, cells, plain, lines, columns, titles, chosen, named is not None, tuple(notices))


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
    first = next(k for k, row in enumerate(rows) if row.has_number and (row.filled >= width or _counts_columns(row)))
    headers = [k for k in range(first) if not rows[k].has_number and _may_head(rows[k], width)]
    header: _Row | None
    if headers:
        # A row of units may stand under the names.
        naming = [k for k in headers if LABEL_NAMES.intersection(cell.strip().casefold() for cell in rows[k].cells)]
        header, start = rows[(naming or headers)[-1]], headers[-1] + 1
    elif _is_numbered_header(rows[first], rows[first + 1 : first + _SAMPLE]):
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
        notices.append(f"row {header.line} is taken as the header; if it is a sample, put a row of names above it")
    elif not header and _counts_columns(rows[start]) and _NUMERIC.fullmatch(rows[start].cells[-1]):
        notices.append(f"row {rows[start].line} is taken as a sample; if it only numbers the columns, delete it")
    data = [row for row in rows[start:end] if header is None or header.has_number or row.cells != header.cells]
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


def _counts_columns(row: _Row) -> bool:
    """Whether its numbers are 0, 1, 2, … as pandas heads columns that have no name, or 1, 2, 3, …"""
    cells = [cell.strip() for cell in row.cells]
    if "" in cells[1 : row.filled]:
        return False
    numbers = [cell for cell in cells if _NUMERIC.fullmatch(cell)]
    from_zero, from_one = ([str(k + first) for k in range(len(numbers))] for first in (0, 1))
    return (numbers == from_zero and len(numbers) >= 2) or (numbers == from_one and len(numbers) >= 3)


def _is_numbered_header(first: _Row, rest: list[_Row]) -> bool:
    """Whether a first row with numbers in it is unlike a sample: `,0,1`, `0,1,2,3` or `2019,2020,target`."""
    cells, below = [cell.strip() for cell in first.cells], {row.cells[-1].strip() for row in rest}
    new_last = bool(rest) and cells[-1] not in below
    is_word = bool(cells[-1]) and not _NUMERIC.fullmatch(cells[-1])
    named_last = new_last and is_word and (len(below) > 1 or all(map(_NUMERIC.fullmatch, below)))
    if not (rest and _counts_columns(first)):
        return named_last and cells[-1].casefold() in LABEL_NAMES
    if named_last or not cells[0]:
        return True
    decimals_follow = any("." in cell for row in rest for cell in row.cells)
    third_class = new_last and len(below) == 2 < len(rest)
    return (
        cells[0] == "0" and not is_word and (len(cells) > 3 or (len(cells) == 3 and (decimals_follow or third_class)))
    )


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
