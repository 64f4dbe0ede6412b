"""The primal problem of a problem file."""

import re
from dataclasses import replace
from textwrap import shorten

from derive.algebra.printing import plain
from derive.discourse.notes import Notes
from derive.discourse.sketches import Sketch
from derive.duality.problem import Problem
from derive.elaborate.tensor import Unlowerable
from derive.errors import InputError
from derive.problems.primal import read_primal
from derive.read import tree
from derive.read.document import Document, Prose
from derive.read.grammar import unparse


def marked_primals(notes: Notes) -> list[Sketch]:
    """The problems that a `dualcheck: primal` comment stands before."""
    marks = [number for number, directive in notes.flow.directives if directive.verb == "primal"]
    following = (next((s for s in notes.sketches if s.statement.number >= number), None) for number in marks)
    return [sketch for sketch in following if sketch]


def main_primal(notes: Notes, sketches: list[Sketch]) -> Sketch | None:
    """Of these: the marked problem, else the first with constraints, else the first."""
    marked = marked_primals(notes)
    return min(
        sketches, key=lambda sketch: (sketch not in marked, not sketch.constraints, sketch.by_words), default=None
    )


def read_problem(document: Document, at: str | None = None) -> Problem:
    """`at` is a line of the problem that is wanted: LINE, or CELL:LINE in a notebook."""
    notes = Notes(document)
    if sketch := main_primal(notes, notes.sketches if at is None else _standing_at(notes, at, document.path)):
        try:
            problem = read_primal(notes, sketch, literal=True).problem
        except Unlowerable as error:
            line = sketch.statement.math.part.position(sketch.statement.math.start)[0]
            raise InputError(f"{document.path}:{line}: cannot read the problem: {error}") from error
        # A problem that is one of several takes the nearest heading above it.
        pieces = document.pieces if at is None else document.pieces[document.pieces.index(sketch.statement.math) :: -1]
        headings = (piece.text.strip() for piece in pieces if isinstance(piece, Prose) and piece.heading)
        return replace(problem, title=next(headings, ""))
    for statement in notes.flow.statements:
        if isinstance(statement.node, tree.Unreadable):
            line = statement.math.part.position(statement.math.start)[0]
            raise InputError(f"{document.path}:{line}: cannot read the formula: {statement.node.reason}")
    raise InputError(f"{document.path} states no primal problem: write one as $$\\min_x ... \\text{{ s.t. }} ...$$")


def _standing_at(notes: Notes, at: str, path: str) -> list[Sketch]:
    """The problems on that line. Failing those, the ones in the formula there, with its delimiters."""
    place = re.fullmatch(r"(?:([0-9]{1,9}):)?([0-9]{1,9})", at.strip())
    if place is None:
        raise InputError(f"{at!r} is not a line: give LINE, or CELL:LINE in a notebook")
    in_cell = [s for s in notes.sketches if not place[1] or s.statement.math.part.cell == int(place[1])]
    for is_wide in (False, True):
        found = [sketch for sketch in in_cell if int(place[2]) in _lines(sketch, is_wide)]
        if len({sketch.statement.math.part.cell for sketch in found}) > 1:
            raise InputError(f"{path} has a problem at line {at} of several cells; choose from {_choices(found)}")
        if found:
            return found
    if not notes.sketches:
        return []
    readable = [sketch for sketch in notes.sketches if _is_readable(notes, sketch)]
    raise InputError(f"{path} has no problem at line {at}; choose from {_choices(readable or notes.sketches)}")


def _lines(sketch: Sketch, is_wide: bool) -> range:
    part = sketch.statement.math.part
    own = [statement for statement in sketch.statements if statement.math.part is part]
    spans = [(s.math.start, s.math.end) if is_wide else s.math.source_span(*s.node.span) for s in own]
    first, last = part.position(min(spans)[0])[0], part.position(max(end for _, end in spans))[0]
    margin = is_wide and sketch.statement.math.display
    return range(first - margin, last + margin + 1)


def _is_readable(notes: Notes, sketch: Sketch) -> bool:
    try:
        read_primal(notes, sketch, literal=True)
    except Unlowerable:
        return False
    return True


def _choices(sketches: list[Sketch]) -> str:
    def choice(sketch: Sketch) -> str:
        cell = sketch.statement.math.part.cell
        objective = shorten(f"{sketch.sense} {plain(unparse(sketch.objective))}", 36, placeholder=" …")
        return f"{'' if cell is None else f'{cell}:'}{sketch.statement.line} ({objective})"

    return ", ".join(map(choice, sketches))
