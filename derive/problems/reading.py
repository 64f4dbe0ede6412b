"""The primal problem of a problem file."""

from dataclasses import replace

from derive.discourse.notes import Notes
from derive.discourse.sketches import Sketch
from derive.duality.problem import Problem
from derive.elaborate.tensor import Unlowerable
from derive.errors import InputError
from derive.problems.primal import read_primal
from derive.read import tree
from derive.read.document import Document, Prose


def marked_primals(notes: Notes) -> list[Sketch]:
    """The problems that a `dualcheck: primal` comment stands before."""
    marks = [number for number, directive in notes.flow.directives if directive.verb == "primal"]
    following = (next((s for s in notes.sketches if s.statement.number >= number), None) for number in marks)
    return [sketch for sketch in following if sketch]


def main_primal(notes: Notes, sketches: list[Sketch]) -> Sketch | None:
    """Of these: the marked problem, else the first with constraints, else the first."""
    marked = marked_primals(notes)
    return min(sketches, key=lambda sketch: (sketch not in marked, not sketch.constraints, sketch.by_words), default=None)


def read_problem(document: Document) -> Problem:
    notes = Notes(document)
    if sketch := main_primal(notes, notes.sketches):
        try:
            problem = read_primal(notes, sketch, literal=True).problem
        except Unlowerable as error:
            line = sketch.statement.math.part.position(sketch.statement.math.start)[0]
            raise InputError(f"{document.path}:{line}: cannot read the problem: {error}") from error
        headings = (piece.text.strip() for piece in document.pieces if isinstance(piece, Prose) and piece.heading)
        return replace(problem, title=next(headings, ""))
    for statement in notes.flow.statements:
        if isinstance(statement.node, tree.Unreadable):
            line = statement.math.part.position(statement.math.start)[0]
            raise InputError(f"{document.path}:{line}: cannot read the formula: {statement.node.reason}")
    raise InputError(f"{document.path} states no primal problem: write one as $$\\min_x ... \\text{{ s.t. }} ...$$")
