"""The lines of a displayed formula, and where each is aligned."""

import re
from collections.abc import Iterator
from typing import NamedTuple

# These only arrange lines. An array does so where it is all of the formula, and is a matrix elsewhere.
_ARRANGING = r"(?:equation|displaymath|x?x?align(?:ed)?(?:at)?|flalign|split|gather(?:ed)?|eqnarray|multlined?)\*?"
_ARRANGEMENT = re.compile(
    rf"\\begin\{{{_ARRANGING}\}}(?:\[[tbc]\])?(?:(?<=at\}})\{{\d+\}}|(?<=at\*\}})\{{\d+\}})?|\\end\{{{_ARRANGING}\}}"
)
_WHOLE_ARRAY = re.compile(
    r"\s*(\\begin\{array\}\s*\{[lcr\s]*\})(?:(?!\\begin\{array\}).)*(\\end\{array\})[\s.,;]*", re.S
)
_UNPRINTED = re.compile(r"\\label\s*\{[^{}]*\}|\\(?:nonumber|notag)(?![A-Za-z])")
_CAPTION = re.compile(
    r"[{\s]*(?:\\displaystyle\s*)?(?:\\(?:text|mbox|mathrm|operatorname|underset|min|max|inf|sup)|s\.t\.)"
)
_RELATION = re.compile(r":?[=<>]|\\(?:[lg]eq?|equiv|approx|iff|implies|Rightarrow|Leftrightarrow)(?![A-Za-z])")
_MARK = re.compile(
    r"(?P<opens>\\begin\s*\{[^{}]*\}|\\left(?![A-Za-z])|\{)|(?P<closes>\\end\s*\{[^{}]*\}|\\right(?![A-Za-z])|\})"
    r"|(?P<line>\\\\\*?(?:\[[-\d. ]+[a-z]{2}\])?|\\cr(?![A-Za-z]))|\\.|(?P<cell>&)",
    re.S,
)


class Line(NamedTuple):
    """`left` ends where the lines are aligned. `start` and `end` count in the whole formula."""

    left: str
    right: str
    start: int
    end: int


def lines_of(latex: str) -> list[Line]:
    """One line at least. A matrix or a list of cases stays whole, within its line."""
    text = _without_arrangement(latex)
    lines = []
    for start, end, tabs in _stretches(text):
        first, *others = (_trimmed(text[a + 1 : b]) for a, b in zip([start - 1, *tabs], [*tabs, end], strict=True))
        # In `a &=& b` the sign has a cell of its own, and no gap follows it.
        gap = " " if others and _RELATION.fullmatch(others[0]) else r" \quad "
        left, right = (first, gap.join(filter(None, others))) if others else ("", first)
        if _CAPTION.match(left) and not _RELATION.match(right) and not left.endswith("quad"):
            left += r" \quad"
        if left or right:
            lines.append(Line(left, right, start, end))
    return lines or [Line("", "", 0, len(latex))]


def _without_arrangement(latex: str) -> str:
    """Spaces take its place, so that offsets stay."""
    text = _UNPRINTED.sub(lambda found: " " * len(found[0]), latex)
    depth = 0
    for mark in _MARK.finditer(text):
        if not depth and (found := _ARRANGEMENT.match(text, mark.start())):
            text = _blanked(text, *found.span())
        elif text[mark.start()] != " ":
            depth += {"opens": 1, "closes": -1}.get(mark.lastgroup or "", 0)
    if array := _WHOLE_ARRAY.fullmatch(text):
        return _blanked(_blanked(text, *array.span(1)), *array.span(2))
    return text


def _trimmed(cell: str) -> str:
    """A backslash at the end asked for the space that followed it."""
    return re.sub(r"\\$", r"\\;", cell.strip())


def _blanked(text: str, start: int, end: int) -> str:
    return text[:start] + " " * (end - start) + text[end:]


def _stretches(text: str) -> Iterator[tuple[int, int, list[int]]]:
    """Where each line starts and ends, and where its own `&` stand."""
    start, depth, tabs = 0, 0, list[int]()
    for mark in _MARK.finditer(text):
        depth += {"opens": 1, "closes": -1}.get(mark.lastgroup or "", 0)
        if depth <= 0 and mark.lastgroup == "cell":
            tabs.append(mark.start())
        elif depth <= 0 and mark.lastgroup == "line":
            yield start, mark.start(), tabs
            start, tabs = mark.end(), []
    yield start, len(text), tabs
