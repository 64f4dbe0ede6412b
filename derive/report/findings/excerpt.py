"""The lines of source around a fault, cut to a width, with the fault marked."""

import unicodedata
from dataclasses import dataclass

from derive.check.finding import Finding
from derive.report.findings.difference import changed_characters
from derive.report.findings.digest import edit_of
from derive.report.plain import printable

MOST_ROWS = 6
ELLIPSIS = ("…", False)

Cell = tuple[str, bool]  # a character, and whether it is marked


@dataclass(frozen=True)
class Row:
    line: int | None  # None stands for rows left out
    text: str
    underline: str  # a caret under each marked column


def excerpt(finding: Finding, width: int) -> tuple[list[Row], list[Row]]:
    """The rows that show the fault as written, and those that show its fix or suggestion."""
    lead, trail = _surroundings(finding)
    source, fix = finding.source, edit_of(finding)
    removed, added = (set(range(len(source))), set()) if fix is None else changed_characters(source, fix)
    if fix is not None and not removed:  # something is missing: point at what follows the gap
        removed = _next_to(source, min(added, default=0))
    written = _rows(lead, source, trail, removed, finding.place.line)
    shown = [_row(line, _trimmed(cells, width, whole_fault=False)) for line, cells in written]
    if len(shown) > MOST_ROWS:
        shown = [*shown[: MOST_ROWS - 2], Row(None, "", ""), shown[-1]]
    if fix is None:
        return shown, []
    mended = _rows(lead, fix, trail, added or _next_to(fix, min(removed, default=0)), finding.place.line)
    fixed = [_row(line, _trimmed(cells, width, whole_fault=True)) for line, cells in mended]
    return shown, fixed if added else [Row(row.line, row.text, "") for row in fixed]


def _next_to(text: str, offset: int) -> set[int]:
    """The first visible character from `offset` on, or else the last one."""
    visible = [k for k, character in enumerate(text) if not character.isspace()]
    return set([k for k in visible if k >= offset][:1] or visible[-1:])


def _surroundings(finding: Finding) -> tuple[str, str]:
    """What stands before and after the formula on its lines."""
    start = finding.place.column - 1
    if not finding.lines.startswith(finding.source, start):
        return "", ""
    return finding.lines[:start], finding.lines[start + len(finding.source) :].partition("\n")[0]


def _rows(lead: str, formula: str, trail: str, marked: set[int], first_line: int) -> list[tuple[int, list[Cell]]]:
    """The lines that hold a mark, with their numbers. A mark never starts or ends on a space."""
    rows = []
    offset = -len(lead)
    for number, line in enumerate((lead + formula + trail).split("\n"), first_line):
        text = printable(line.rstrip())
        marks = [k for k, character in enumerate(text) if offset + k in marked and not character.isspace()]
        if marks:
            cells = [(c, offset + k in marked and marks[0] <= k <= marks[-1]) for k, c in enumerate(text)]
            rows.append((number, [(" " if c == "\t" else c, is_marked) for c, is_marked in cells]))
        offset += len(line) + 1
    return rows


def _trimmed(cells: list[Cell], width: int, *, whole_fault: bool) -> list[Cell]:
    """Cut a long line down to its marked stretch, and as much on either side as fits."""
    if sum(_columns(character) for character, _ in cells) <= width:
        return cells
    marks = [k for k, (_, is_marked) in enumerate(cells) if is_marked]
    start, end = marks[0], marks[-1] + 1
    room = width - 2 - sum(_columns(character) for character, _ in cells[start:end])
    too_long = room < 0 and not whole_fault
    while room > 0:
        if start > 0 and (end == len(cells) or marks[0] - start <= end - marks[-1]):
            start -= 1
            room -= _columns(cells[start][0])
        else:
            room -= _columns(cells[end][0])
            end += 1
    kept = cells[start:end]
    if too_long:
        half = min(width - 3, len(kept) - 1) // 2
        kept = [*kept[:half], ELLIPSIS, *kept[len(kept) - half :]]
    return [ELLIPSIS] * (start > 0) + kept + [ELLIPSIS] * (end < len(cells))


def _row(line: int, cells: list[Cell]) -> Row:
    underline = "".join(("^" if is_marked else " ") * _columns(character) for character, is_marked in cells)
    return Row(line, "".join(character for character, _ in cells), underline.rstrip())


def width_of(text: str) -> int:
    """The columns that the text takes on a terminal."""
    return sum(map(_columns, text))


def _columns(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1
