"""Judges a statement afresh from its edited source."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from derive.check.judge import judge_dual, judge_statement
from derive.check.judgement import Case, Judgement
from derive.repair.splices import Span
from derive.check.shapes import judge_declaration
from derive.check.sides import sides_of
from derive.notation.declarations import is_membership
from derive.discourse.definitions import unwrapped
from derive.discourse.sketches import Sketch, sense_of
from derive.discourse.statements import Statement, items_of
from derive.read import tree
from derive.read.document import Math
from derive.read.tree import Node

# Judges the notes around a formula with an edited one in its place. None once the work allowed is used up.
Proofread = Callable[[Math], list[Judgement] | None]


@dataclass(frozen=True)
class Outcome:
    """The verdicts on the part of a formula that was edited."""

    math: Math
    verdicts: tuple[Judgement, ...]
    sound: bool

    @property
    def fault(self) -> Judgement | None:
        return next((verdict for verdict in self.verdicts if verdict.verdict == "wrong"), None)


def region_of(judgement: Judgement) -> Span:
    return judgement.span or judgement.node.span


def is_declaration(judgement: Judgement) -> bool:
    return judgement.code == "shape-mismatch" and is_membership(judgement.node)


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


class Reread:
    """The statements of one formula after an edit that leaves their number as it was, or adds some at one place."""

    def __init__(self, old: Math, new: Math, added_at: int = 0, added: int = 0) -> None:
        self.old, self.new = old, new
        self.items = items_of(new)
        self._added_at, self._added = added_at, added

    def statement(self, statement: Statement) -> Statement:
        if statement.math is not self.old:
            return statement
        item = statement.item + self._added * (statement.item >= self._added_at)
        return replace(statement, node=self.items[item], math=self.new, item=item)

    def sketch(self, sketch: Sketch) -> Sketch | None:
        statement = self.statement(sketch.statement)
        objective = counterpart(sketch.statement.node, statement.node, sketch.objective)
        domain = [(self.statement(s), counterpart(s.node, self.statement(s).node, node)) for s, node in sketch.domain]
        if objective is None or any(node is None for _, node in domain):
            return None
        wrappers = [big for side in sides_of(statement.node)[0] for big in unwrapped(side)[0]]
        return replace(
            sketch,
            statement=statement,
            sense=sense_of(wrappers[-1]) if wrappers and not sketch.by_words else sketch.sense,
            objective=objective,
            domain=tuple((s, node) for s, node in domain if node),
            constraints=tuple(map(self.statement, sketch.constraints)),
        )


def _judged(case: Case, reread: Reread, judgement: Judgement) -> list[Judgement]:
    statement = reread.statement(judgement.statement)
    if is_declaration(judgement):
        node = counterpart(judgement.statement.node, statement.node, judgement.node)
        return judge_declaration(replace(case, statement=statement), node) if node else []
    if case.sketch is None:
        return judge_statement(replace(case, statement=statement))
    sketch = reread.sketch(case.sketch)
    return (judge_dual(replace(case, statement=sketch.statement, sketch=sketch)) or []) if sketch else []


def recheck(judgement: Judgement, math: Math, sifting: bool = False) -> Outcome:
    """Sound where all that the edited part claims is proved; a declaration has only to fit."""
    assert judgement.case is not None
    old = judgement.statement
    reread = Reread(old.math, math)
    if len(reread.items) != len(items_of(old.math)) or isinstance(reread.items[old.item], tree.Unreadable):
        return Outcome(math, (), False)
    found = _judged(replace(judgement.case, sifting=sifting, of_fix=True), reread, judgement)
    start, end = region_of(judgement)
    end += len(math.text) - len(old.math.text)
    own = tuple(j for j in found if j.statement == old and region_of(j)[0] < end and start < region_of(j)[1])
    # A problem's missing constraints are a fault of their own, unless it is a constraint that is being mended.
    lacking = any(j.code == "missing-constraint" for j in found) and judgement.code == "extra-constraint"
    own = tuple(j for j in own if j.code != "missing-constraint" and not is_declaration(j)) if len(found) > 1 else own
    verdicts = {j.verdict for j in own} - {"warning"}
    if is_declaration(judgement):
        return Outcome(math, own, verdicts == {"given"})
    return Outcome(math, own, "proved" in verdicts and verdicts <= {"proved", "given"} and not lacking)
