"""Notes as they read, with each finding at its row of a formula. Unlike a Document, this can pass between processes."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from derive.check.finding import Finding
from derive.read.document import Document, Heading, Math, Prose
from derive.report.layout import Line, lines_of


@dataclass(frozen=True)
class Row:
    """The lines of a formula that share their findings: most often one."""

    lines: tuple[Line, ...]
    findings: tuple[Finding, ...]
    line: int
    cell: int | None


@dataclass(frozen=True)
class Paragraph:
    """Words, and the formulas among them."""

    content: tuple[str | Row, ...]


@dataclass(frozen=True)
class Title:
    level: int
    content: tuple[str | Row, ...]  # empty for a slide with no title


@dataclass(frozen=True)
class Display:
    rows: tuple[Row, ...]


Block = Title | Paragraph | Display
Manuscript = tuple[Block, ...]


def manuscript_of(document: Document, findings: Sequence[Finding] = ()) -> Manuscript:
    on_formula = _by_formula([piece for piece in document.pieces if isinstance(piece, Math)], findings)
    blocks: list[Block] = []
    awaited: tuple[int, Heading] | None = None  # a title also comes as a paragraph, with the formulas in it
    for unit in _units(document):
        if isinstance(unit, Heading):
            awaited = len(blocks), unit
            blocks.append(Title(unit.level, (unit.text,) if unit.text else ()))
        elif isinstance(unit, Math):
            blocks.append(Display(_rows(unit, on_formula[id(unit)])))
        else:
            content = tuple(x if isinstance(x, str) else _rows(x, on_formula[id(x)])[0] for x in unit)
            spelt = "".join(x if isinstance(x, str) else f"${x.text}$" for x in unit).strip()
            if awaited and spelt == awaited[1].text:
                blocks[awaited[0]], awaited = Title(awaited[1].level, content), None
            else:
                blocks.append(Paragraph(content))
    return tuple(blocks)


def rows_in(manuscript: Manuscript) -> Iterator[Row]:
    for block in manuscript:
        parts = block.rows if isinstance(block, Display) else block.content
        yield from (part for part in parts if isinstance(part, Row))


def _units(document: Document) -> Iterator[Heading | Math | list[str | Math]]:
    """Headings, displayed formulas and paragraphs, in order."""
    paragraph: list[str | Math] = []
    for part in (*_parts(document), None):
        if isinstance(part, str) or (isinstance(part, Math) and not part.display and len(lines_of(part.text)) == 1):
            paragraph.append(part)
            continue
        if any(isinstance(each, Math) or each.strip() for each in paragraph):
            yield paragraph
        paragraph = []
        if part is not None:
            yield part


def _parts(document: Document) -> Iterator[Heading | Math | str | None]:
    """None ends a paragraph."""
    headings = defaultdict(list)
    for heading in document.headings:
        headings[heading.piece].append(heading)
    for number, piece in enumerate((*document.pieces, None)):
        yield from headings[number]
        if isinstance(piece, Math):
            yield piece
        elif isinstance(piece, Prose):
            yield from (words if words != "\n\n" else None for words in re.split("(\n\n)", piece.text) if words)


def _by_formula(formulas: Sequence[Math], findings: Sequence[Finding]) -> dict[int, list[Finding]]:
    """The findings on each formula, by its `id`."""
    starts = [(math.part.cell or 0, *math.part.position(math.start)) for math in formulas]
    order = sorted(range(len(formulas)), key=starts.__getitem__)
    found = defaultdict(list)
    for finding in findings if formulas else ():
        place = finding.place.cell or 0, finding.place.line, finding.place.column
        last = max(bisect_right(order, place, key=starts.__getitem__), 1)
        # One call of a macro can make several formulas, which all stand at that call.
        twins = [formulas[k] for k in order[max(0, last - 20) : last] if starts[k] == starts[order[last - 1]]]
        found[id(next((math for math in twins if finding.written_latex in math.text), twins[0]))].append(finding)
    return found


def _rows(math: Math, findings: Sequence[Finding]) -> tuple[Row, ...]:
    """A line with no finding of its own goes with the line above it."""
    lines = lines_of(math.text)
    spans = [_source_span(math, line) for line in lines]
    on_line = defaultdict(list)
    for finding in findings:
        offset = math.part.offset(finding.place.line, finding.place.column)
        near = [k for k, (start, end) in enumerate(spans) if start <= offset < end]
        near = [k for k in near if finding.written_latex in math.text[lines[k].start : lines[k].end]] or near
        on_line[near[0] if near else sum(end <= offset for _, end in spans[:-1])].append(finding)
    rows: list[Row] = []
    for k, line in enumerate(lines):
        if rows and not (on_line[k] and rows[-1].findings):
            rows[-1] = replace(rows[-1], lines=(*rows[-1].lines, line), findings=(*rows[-1].findings, *on_line[k]))
        else:
            number = on_line[k][0].place.line if on_line[k] else math.part.position(spans[k][0])[0]
            rows.append(Row((line,), tuple(on_line[k]), number, math.part.cell))
    return tuple(rows)


def _source_span(math: Math, line: Line) -> tuple[int, int]:
    text = math.text[line.start : line.end]
    return math.source_span(line.end - len(text.lstrip()), line.end)
