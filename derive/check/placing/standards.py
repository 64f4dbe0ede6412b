"""The catalogue as background knowledge: which formulas are the usual ones, and whose dual a lone dual is."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from sympy import Basic, Expr
from sympy.core.symbol import Str

from derive import catalogue
from derive.algebra.expr import Index, free_indices, size
from derive.algebra.normal import normal
from derive.algebra.quantity import Quantities
from derive.check.frame import Frame, frame_of
from derive.interpret.notes import Notes
from derive.interpret.primal import read_primal
from derive.read.load import load

_OFTEN_UNSTATED = ("soft-margin", "hard-margin", "nu-svm", "svr", "one-class", "svdd")


@cache
def _frame(name: str) -> Frame:
    notes = Notes(load(catalogue.locate(name)))
    return frame_of(read_primal(notes, notes.sketches[0]), notes.definitions)


def _fingerprint(formula: Expr, quantities: Quantities) -> Expr:
    """The formula with its letters forgotten."""
    one = size("n")
    swap: dict[Basic, Basic] = {Str(q.name): Str(f"{q.role}{len(q.axes)}") for q in quantities.values()}
    swap |= {axis: one for q in quantities.values() for axis in q.axes}
    swap |= {index: Index(index.name, one) for index in formula.atoms(Index)}
    swap |= {index: Index(f"#f{k}", one) for k, index in enumerate(free_indices(formula))}
    return normal(formula.xreplace(swap), {})


@cache
def _usual() -> frozenset[Expr]:
    frames = map(_frame, catalogue.names())
    return frozenset(_fingerprint(part, frame.problem.symbols) for frame in frames for part in frame.parts)


def is_usual(frame: Frame, part: Expr) -> bool:
    """Whether an objective or a constraint occurs, in any letters, in some standard problem."""
    return _fingerprint(part, frame.problem.symbols) in _usual()


def is_standard(frame: Frame) -> bool:
    return all(is_usual(frame, part) for part in frame.parts)


def standard_frames(notes: Notes) -> Iterator[Frame]:
    """Primals that notes take as known, in their usual letters."""
    for name in _OFTEN_UNSTATED:
        frame = _frame(name)
        assuming = (f"its primal is the catalogue's {name}, since the notes state none",)
        yield replace(frame, definitions=notes.definitions, assuming=assuming, standard=name, guessed=True)
