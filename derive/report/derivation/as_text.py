"""An outline for the terminal."""

from textwrap import fill

from derive.algebra.printing import plain
from derive.report.derivation.display import Display
from derive.report.derivation.outline import TIE, Block, Items, Outline, Paragraph, Table, typeset
from derive.report.plain import one_line

_WIDTH = 100
_INDENT = "    "


def as_text(outline: Outline) -> str:
    title = one_line(outline.title)
    parts = [f"{title}\n{'=' * len(title)}"]
    for number, section in enumerate(outline.sections, 1):
        heading = f"{number}. {section.title}"
        if blocks := [text for block in section.blocks if (text := _block(block))]:
            parts += [f"{heading}\n{'-' * len(heading)}", *blocks]
    return "\n\n".join(parts).replace(TIE, " ") + "\n"


def _block(block: Block) -> str:
    match block:
        case Paragraph(text):
            return _wrapped(text)
        case Display():
            lines = block.lines()
            lefts = [plain(row.left) for row in lines]
            width = max(map(len, lefts))
            return "\n".join(
                _INDENT + f"{left:>{width}} " * bool(width) + "  " * row.is_continuation + plain(row.right)
                for left, row in zip(lefts, lines, strict=True)
            )
        case Items(items, numbered):
            return "\n".join(_wrapped(text, f"  ({n}) " if numbered else "  - ") for n, text in enumerate(items, 1))
        case Table(header, rows):
            cells = [[_prose(cell) for cell in row] for row in (header, *rows)]
            widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
            cells.insert(1, ["-" * len(title) for title in cells[0]])
            return "\n".join(("  " + "   ".join(map(str.ljust, row, widths))).rstrip() for row in cells)
    return ""


def _prose(text: str) -> str:
    return typeset(text, str, lambda latex: plain(latex).replace(" ", TIE))


def _wrapped(text: str, marker: str = "") -> str:
    hanging = " " * len(marker)
    return fill(_prose(text), _WIDTH, initial_indent=marker, subsequent_indent=hanging, break_on_hyphens=False)
