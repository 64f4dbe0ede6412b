"""The problems met so far in a document, and how far the derivation of each has come."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from derive.algebra.expr import names_in, size
from derive.algebra.quantity import Quantity
from derive.check.blame import blamed
from derive.check.frame import Frame, frame_of
from derive.check.judgement import Case, History, Judgement, unchecked
from derive.check.lints import Lints
from derive.check.placing.digressions import unless_digression, varies_the_penalty
from derive.interpret import names
from derive.interpret.declarations import declared_by, size_name
from derive.interpret.notes import Notes
from derive.interpret.primal import read_primal
from derive.interpret.sketches import Sketch
from derive.interpret.statements import Statement, items_of
from derive.interpret.tensor import Unlowerable

_MOST_RIVALS = 6  # problems tried for one formula
_MISTAKES_KEPT = 12
_DERIVED = {"lagrangian", "gradient", "dual-function", "dual-constraint", "stationarity", "optimum"}
_VALUES = {"lagrangian", "dual-function", "lagrangian-mismatch", "dual-mismatch"}
_BEFORE_GRADIENTS = {"lagrangian", "lagrangian-mismatch", "dual-constraint", "shape-mismatch"}


@dataclass(eq=False)
class Thread:
    frame: Frame
    history: History = field(default_factory=History)
    verdicts: list[Judgement] = field(default_factory=list)


class Placed(NamedTuple):
    """The verdicts on a formula under one problem, and the conventions that they rest on."""

    thread: Thread
    frame: Frame
    found: list[Judgement]

    @property
    def is_wrong(self) -> bool:
        return any(judgement.verdict == "wrong" for judgement in self.found)

    @property
    def misread(self) -> int:
        """How many parts hold a symbol that the problem does not know."""
        return sum(judgement.code == "unknown-symbol" for judgement in self.found)


def _declared_data(notes: Notes) -> Iterator[Quantity]:
    """The symbols that `dualcheck: declare` introduces, for formulas that use them beside the problem's own."""
    formulas = (math for _, comment in notes.flow.directives if comment.verb == "declare" for math in comment.formulas)
    for declared in (found for math in formulas for item in items_of(math) for found in declared_by(item)):
        name = declared.name
        if declared.dimensions is not None and not names.indices(name):
            axes = tuple(size(size_name(dimension)) for dimension in declared.dimensions)
            yield Quantity(names.key(name), axes, latex=names.spelling(name), low=declared.low, high=declared.high)


class Threads:
    def __init__(self, notes: Notes) -> None:
        self.notes = notes
        self.lints = Lints(notes)
        self.recent: list[Thread] = []  # the most recently used first
        self.duals: list[Sketch] = []  # dual problems, which may be dualised in their turn
        # The notes have moved on to something that could not be read, so no earlier problem may refute them.
        self.astray = False
        self.unread: Statement | None = None  # the problem that they moved on to, which no earlier one may prove either
        self._declared = tuple(_declared_data(notes))
        self._frames: dict[Sketch, Frame | Unlowerable] = {}

    @property
    def current(self) -> Thread | None:
        return self.recent[0] if self.recent else None

    @property
    def rivals(self) -> list[Thread]:
        return self.recent[:_MOST_RIVALS]

    def case(self, thread: Thread, statement: Statement, sketch: Sketch | None = None) -> Case:
        return Case(self.notes, thread.frame, statement, thread.history, sketch)

    def frame_of(self, sketch: Sketch) -> Frame | Unlowerable:
        """The sketch read as a primal, or why it cannot be."""
        if sketch not in self._frames:
            try:
                frame = frame_of(read_primal(self.notes, sketch), self.notes.definitions)
                self._frames[sketch] = replace(frame, declared=self._declared)
            except Unlowerable as error:
                self._frames[sketch] = error
        return self._frames[sketch]

    def upcoming(self, statement: Statement, reach: int) -> Iterator[Frame]:
        """The next few problems after a statement, read as primals."""
        later = self.notes.sketches_after(statement)[:reach]
        return (frame for frame in map(self.frame_of, later) if isinstance(frame, Frame))

    def bring_forward(self, thread: Thread) -> None:
        self.recent = [thread, *(other for other in self.recent if other is not thread)]

    def state(self, frame: Frame) -> None:
        """Makes a primal the current problem. Stated again, a problem keeps its conventions."""
        same = (t for t in self.rivals if t.frame.signature == frame.signature and not t.frame.implied)
        thread = next(same, None) or Thread(frame)
        if not thread.frame.named and len(frame.assuming) < len(thread.frame.assuming):
            thread.frame = frame
        if thread.frame.primal.mapped != frame.primal.mapped:
            thread.frame = replace(thread.frame, primal=replace(thread.frame.primal, mapped=False))
        self.bring_forward(thread)
        self.astray, self.unread = False, None

    def commit(self, placed: Placed) -> list[Judgement]:
        """Records what a formula has established for those after it, and gives its final verdicts."""
        thread, frame, found = placed
        found = [unless_digression(self.notes, frame, thread.history, judgement) for judgement in found]
        self.astray |= thread is self.current and varies_the_penalty(frame, thread.history, found[0].statement)
        if self.astray or frame.is_doubtful:
            doubt = "it fails under the nearest problem that could be read, which may not be the one meant"
            found = [unchecked(j.statement, "no-problem", doubt, j.node) if j.verdict == "wrong" else j for j in found]
        if self.unread and self.astray and self.unread.section == found[0].statement.section:
            doubt = "it follows a problem that could not be read"
            found = [
                unchecked(j.statement, "no-problem", doubt, j.node) if j.passed and j.code != "identity" else j
                for j in found
            ]
        steps, found = found, []
        for step in steps:
            found += blamed(step, frame, (*thread.history.mistakes, *(j for j in found if j.verdict == "wrong")))
        heads = {key: head for judgement in found for key, head in judgement.heads.items()}
        thread.frame = replace(frame, heads={**frame.heads, **heads}) if heads else frame
        codes = {j.code for j in found if j.verdict == "wrong" or (j.passed and j.code in _DERIVED)}
        speaks = any(j.goal is not None and names_in(j.goal) & frame.multipliers for j in found)
        if codes and (speaks or codes - {"optimum", "stationarity"}):
            thread.history = _advanced(thread.history, found, codes)
            self.bring_forward(thread)
        thread.verdicts += found
        self.lints.note(frame, found)
        return found


def _advanced(history: History, found: list[Judgement], codes: set[str]) -> History:
    only_signs = all(j.goal is not None and len(names_in(j.goal)) == 1 for j in found)
    return History(
        stationary=history.stationary or (bool(codes - _BEFORE_GRADIENTS) and not only_signs),
        dual_stated=history.dual_stated or "dual-constraint" in codes,
        last=found[-1].statement,
        in_value_chain=bool(codes & _VALUES),
        mistakes=(*history.mistakes, *(j for j in found if j.verdict == "wrong"))[-_MISTAKES_KEPT:],
    )
