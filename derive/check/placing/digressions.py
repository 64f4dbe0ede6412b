"""Formulas that fail because they are about something else: particular data, or another model in the same letters."""

from sympy import Pow, exp, log

from derive.algebra.expr import names_in
from derive.check.frame import Frame
from derive.check.judgement import History, Judgement, unchecked
from derive.check.reading import known_in
from derive.interpret import names
from derive.interpret.cues import first_said, says
from derive.interpret.notes import Notes
from derive.interpret.statements import Statement
from derive.read import tree

_GENERAL = tree.Big | tree.Transpose | tree.Norm | tree.Inner | tree.Derivative


def _is_arithmetic(frame: Frame, node: tree.Node) -> bool:
    """2a - 4a², or b = -2: numbers and bare letters, with nothing that runs over the samples."""
    samples, parts = frame.scope.samples, tree.walk(node)
    if samples is None or not (samples.shown or frame.scope.labels):
        return False
    if any(isinstance(p, _GENERAL) for p in parts) or any(map(names.indices, names.symbols(node))):
        return False
    data = {key for key in known_in(frame, node) if frame.quantities[key].role == "data"}
    has_number = any(isinstance(part, tree.Number) and part.value and not part.bold for part in parts)
    return has_number and data <= ({samples.name} if samples.shown else set())


def _is_of_other_model(frame: Frame, history: History, judgement: Judgement) -> bool:
    """Boosting has an α of its own, and logistic regression an L."""
    if judgement.code == "false-claim" and judgement.goal is not None:
        return judgement.goal.has(log, exp) and not frame.lagrangian.has(log, exp) and not frame.abstract
    moved_on = history.dual_stated and history.last is not None and history.last.section != judgement.statement.section
    return moved_on and judgement.code == "gradient-mismatch" and not judgement.statement.math.display


def _is_of_example(notes: Notes, frame: Frame, judgement: Judgement) -> bool:
    """Σ α_i = 1/2, under the heading of an example."""
    node, section = judgement.node, judgement.statement.section
    last = node.sides[-1] if isinstance(node, tree.Relation) else None
    has_value = last is not None and not names.symbols(last) and names.number(last) != 0
    is_apart = section != frame.primal.sketch.statement.section
    return has_value and is_apart and says(notes.flow.headings.get(section, ""), "example")


def _has_own_kernel(frame: Frame, node: tree.Node) -> bool:
    """(1 + x_i·x)², written out where the problem has a plain inner product."""
    samples = frame.scope.samples
    powers = (part for part in tree.walk(node) if isinstance(part, tree.Power) and not isinstance(part.base, tree.Norm))
    for part in (*powers, *(part for part in tree.walk(node) if isinstance(part, tree.Call))):
        points = {name for name in names.symbols(part) if samples and name.letter == samples.name}
        if len(points) > 1 and not any(isinstance(inner, tree.Big) for inner in tree.walk(part)):
            return True
    return False


def names_a_variant(notes: Notes, frame: Frame, history: History, statement: Statement) -> bool:
    """Whether words such as "without the bias" or "ridge" lead up to it, which did not lead up to the problem."""
    primal = frame.primal.sketch.statement
    if history.last is None or statement.number <= primal.number:
        return False
    opener = next(other for other in notes.flow.around(statement, 4, 0) if other.sentence == statement.sentence)
    heading = notes.flow.headings.get(statement.section, "") * (history.last.section != statement.section)
    word = first_said(f"{heading} {opener.clause} {statement.clause}", "variant")
    before = (
        *notes.flow.headings.get(primal.section, "").split("\n"),
        *(s.lead for s in notes.flow.around(primal, 6, 0)),
    )
    return bool(word) and word not in " ".join(before).lower()


def unless_digression(notes: Notes, frame: Frame, history: History, judgement: Judgement) -> Judgement:
    if judgement.verdict != "wrong":
        return judgement
    statement, node = judgement.statement, judgement.node
    by_variable = judgement.code == "gradient-mismatch" and known_in(frame, node) & frame.variables
    is_general = by_variable or judgement.code == "extra-constraint"
    if not is_general and (_is_arithmetic(frame, node) or _is_of_example(notes, frame, judgement)):
        return unchecked(statement, "undecided", "it seems to be about particular data", node)
    if _has_own_kernel(frame, node):
        return unchecked(statement, "undecided", "it has a kernel written out in it", node)
    if _is_of_other_model(frame, history, judgement) or names_a_variant(notes, frame, history, statement):
        return unchecked(statement, "no-problem", "it seems to be about a variant of the problem, or another", node)
    return judgement


def varies_the_penalty(frame: Frame, history: History, statement: Statement) -> bool:
    """A new section that speaks of Σ ξ_i² has changed the problem in words."""
    if history.last is None or history.last.section == statement.section or isinstance(statement.node, tree.Relation):
        return False
    powers = (part.base for part in tree.walk(statement.node) if isinstance(part, tree.Power))
    slacks = {
        key for base in powers if isinstance(base, tree.Name) and names.indices(base) for key in known_in(frame, base)
    }
    raised = {name for power in frame.unlifted.atoms(Pow) for name in names_in(power)}
    return bool(slacks & frame.variables - raised)
