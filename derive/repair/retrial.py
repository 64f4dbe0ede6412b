"""Tries an edited formula in the reading under which the written one failed."""

from dataclasses import dataclass, replace
from functools import cached_property

from derive.discourse.definitions import defined_by
from derive.discourse.sketches import Sketch
from derive.discourse.statements import Statement, items_of
from derive.notation.binding import sense_of, sides_of, unwrapped
from derive.read import tree
from derive.read.document import Math
from derive.read.tree import Node
from derive.readings.candidates import Reading, Unit
from derive.readings.sift import Outcome
from derive.repair.splices import Edit, Span, spliced
from derive.roles.case import Case
from derive.roles.steps import Step


def counterpart(old: Node, new: Node, wanted: Node) -> Node | None:
    """What stands in the new tree where `wanted` stands in the old."""
    if old is wanted:
        return new
    if type(old) is not type(new):
        return None
    for mine, theirs in zip(tree.children(old), tree.children(new), strict=False):
        holds_it = mine.span[0] <= wanted.span[0] and wanted.span[1] <= mine.span[1]
        if holds_it and (found := counterpart(mine, theirs, wanted)):
            return found
    return None


def _sketch_with(sketch: Sketch, old: Statement, new: Statement) -> Sketch | None:
    def place(statement: Statement, node: Node) -> Node | None:
        return counterpart(old.node, new.node, node) if statement is old else node

    objective = place(sketch.statement, sketch.objective)
    domain = [(new if statement is old else statement, place(statement, node)) for statement, node in sketch.domain]
    if objective is None or any(node is None for _, node in domain):
        return None
    statement = new if sketch.statement is old else sketch.statement
    wrappers = [big for side in sides_of(statement.node) for big in unwrapped(side)[0]]
    return replace(
        sketch,
        statement=statement,
        sense=sense_of(wrappers[-1]) if wrappers and not sketch.by_words else sketch.sense,
        objective=objective,
        domain=tuple((statement, node) for statement, node in domain if node),
        constraints=tuple(new if other is old else other for other in sketch.constraints),
    )


@dataclass(frozen=True)
class Retrial:
    outcome: Outcome
    case: Case
    unit: Unit
    reading: Reading
    target: Statement  # to be edited: the step's own, or a definition that it uses

    @property
    def is_of_definition(self) -> bool:
        return self.target is not self.outcome.step.statement

    @property
    def region(self) -> Span:
        return self.target.node.span if self.is_of_definition else self.outcome.step.region

    @cached_property
    def _position(self) -> int:
        return self.reading.steps.index(self.outcome.step)

    def drafted(self, edit: Edit) -> Statement | None:
        """The statement after an edit of its expanded text alone, which is quick."""
        math, span = self.target.math, self.target.node.span
        text = " " * span[0] + spliced(math.text, edit.splices, span)
        origins = (*math.origins, *math.origins[-1:] * len(text))[: len(text)]
        draft = replace(math, text=text, origins=origins)
        return self.case.notes.flow.edited(self.target, draft, 0) if len(items_of(draft)) == 1 else None

    def rewritten(self, math: Math) -> Statement | None:
        """The statement as it is read from an edited source."""
        is_whole = len(items_of(math)) == len(items_of(self.target.math))
        return self.case.notes.flow.edited(self.target, math, self.target.item) if is_whole else None

    def unit_with(self, new: Statement) -> Unit | None:
        sketch = self.unit.sketch and _sketch_with(self.unit.sketch, self.target, new)
        if self.unit.sketch and sketch is None:
            return None
        return Unit(tuple(new if other is self.target else other for other in self.unit.statements), sketch)

    def steps(self, new: Statement | None) -> tuple[Step, ...]:
        """Those of the whole unit, in the places of the old ones. None of them where the edit changes its structure."""
        unit = self.unit_with(new) if new and not isinstance(new.node, tree.Unreadable) else None
        if new is None or unit is None:
            return ()
        notes = self.case.notes
        if self.is_of_definition:
            notes = notes.defining(self.target, list(defined_by(notes.flow, new, notes.stance(new))))
        steps = self.reading.redo(
            Case(self.case.world, unit.first, notes, is_brief=not (self.outcome.way and self.outcome.way.rests_on)),
            unit,
        )
        return steps if len(steps) == len(self.reading.steps) else ()

    def step(self, new: Statement | None) -> Step | None:
        steps = self.steps(new)
        return steps[self._position] if steps else None
