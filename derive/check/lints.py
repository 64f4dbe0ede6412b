"""Slips in notation, and the verdicts that need no problem."""

from dataclasses import replace

from derive.algebra.printing import plain
from derive.check.frame import Frame
from derive.check.judgement import Judgement, given, unchecked
from derive.check.reading import drifted
from derive.check.typos import typos
from derive.interpret import names
from derive.interpret.declarations import declared_by
from derive.interpret.definitions import EQUALS
from derive.interpret.notes import Notes
from derive.interpret.scope import Slip
from derive.interpret.statements import Statement
from derive.read import tree
from derive.read.tree import Name, Node

_SLIPS = {
    "index": ("loose-notation", "the index is missing: read with the index of its neighbours"),
    "transpose": ("missing-transpose", "a transpose or a dot is missing: read as an inner product"),
    "range": ("loose-notation", "the limits differ from those used before: read as running over all entries"),
    "open range": ("loose-notation", "the sum has no upper limit: read as running over all entries"),
}


def unframed(statement: Statement, about_duality: bool) -> Judgement:
    """The verdict on a formula that no problem gives a meaning to."""
    node = statement.node
    if isinstance(node, tree.Unreadable):
        text = statement.math.text[slice(*node.span)]
        if node.unbalanced and about_duality and (statement.math.display or "=" in text):
            return Judgement(statement, node, "wrong", "unbalanced-brackets", node.reason)
        return unchecked(statement, "unreadable", f"could not be read: {node.reason}")
    if not isinstance(node, tree.Relation):
        return given(statement, "mention", "an expression, which claims nothing")
    if (
        node.signs[-1] == "in"
        or any(declared_by(node))
        or node.signs[0] in (":", "to", "mapsto", "subset", "in", "gets")
    ):
        return given(statement, "declaration", "a declaration")
    first = node.sides[0].base if isinstance(node.sides[0], tree.Transpose) else node.sides[0]
    if len(node.signs) == 1 and node.signs[0] in EQUALS and (names.head(first) or node.signs[0] != "="):
        return given(statement, "definition", "a definition")
    if not set(node.signs) & set(EQUALS) and not (statement.math.display and len(node.signs) > 2):
        return given(statement, "condition", "a condition")
    hint = "if it belongs to one, put the comment `dualcheck: primal` before that problem"
    return unchecked(statement, "no-problem", f"it belongs to no primal problem that was found; {hint}")


class Lints:
    """Collects warnings along the way. Each is given once."""

    def __init__(self, notes: Notes) -> None:
        self.notes = notes
        self._warnings: dict[object, Judgement] = {}

    def _warn(self, key: object, statement: Statement, node: Node, code: str, message: str) -> None:
        self._warnings.setdefault(key, Judgement(statement, node, "warning", code, message))

    def _slip(self, statement: Statement, slip: Slip) -> None:
        if slip.kind in _SLIPS and any(p is slip.node for p in tree.walk(statement.node)):
            # An author who keeps doing it has a convention, and hears of it twice at most.
            earlier = sum(key[0] == slip.kind for key in self._warnings if isinstance(key, tuple))
            if earlier < 2:
                self._warn((slip.kind, statement), statement, slip.node, *_SLIPS[slip.kind])

    def note(self, frame: Frame, found: list[Judgement]) -> None:
        for judgement in found:
            statement = judgement.statement
            for slip in judgement.reading.slips if judgement.reading else ():
                self._slip(statement, slip)
            drift = drifted(frame.scope, statement.node) if judgement.passed or judgement.verdict == "wrong" else {}
            for name in names.symbols(statement.node) if drift else ():
                key = names.key(next(names.unmarked(name), name))
                if key in drift:
                    written, meant = (
                        plain(names.spelling(next(names.unmarked(name), name))),
                        plain(frame.problem.symbols[drift[key]].latex),
                    )
                    self._warn(
                        frozenset((key, drift[key])), statement, name, "name-drift", f"{written} is read as {meant}"
                    )

    def note_primal(self, frame: Frame) -> None:
        for statement, slip in frame.primal.slips:
            self._slip(statement, slip)
        sketch = frame.primal.sketch
        for slack in frame.idle_slacks:
            message = f"the slack {plain(slack.latex)} loosens no constraint: one of them may have the wrong symbol"
            warning = Judgement(sketch.statement, sketch.statement.node, "warning", "loose-notation", message)
            self._warnings[sketch, slack] = replace(warning, until=max(sketch.statements, key=lambda s: s.number))

    def note_unused(self, statement: Statement, frame: Frame, arguments: tuple[Name, ...], body: Node) -> None:
        used = set(map(names.key, names.symbols(body)))
        for name in arguments:
            if names.key(name) in frame.named - used:
                message = f"the multiplier {plain(names.spelling(name))} is declared and never used"
                self._warn(("unused", name), statement, name, "unused-multiplier", message)

    def applied(self, judgements: list[Judgement]) -> list[Judgement]:
        flow = self.notes.flow
        # Mathematics that is not about duality is none of our business.
        derived = {j.statement.section for j in judgements if j.code == "primal" or j.verdict in ("proved", "wrong")}
        near = (statement for statement in flow.statements if {statement.section, statement.section + 1} & derived)
        return [*judgements, *self._warnings.values(), *(slip for statement in near for slip in typos(flow, statement))]
