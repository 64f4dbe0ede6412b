"""Formulas that fail because they are about something else: particular data, or another model in the same letters."""

from sympy import Pow, exp, log

from derive.algebra.expr import names_in
from derive.check.frame import Frame
from derive.check.judgement import History, Judgement, unchecked
from derive.check.reading import known_in
from derive.interpret import names
from derive.interpret.statements import Statement
from derive.read import tree

_GENERAL = tree.Big | tree.Transpose | tree.Norm | tree.Inner | tree.Derivative


def _is_arithmetic(frame: Frame, node: tree.Node) -> bool:
    """2a - 4a², or b = -2: numbers and bare letters, with nothing that runs over the samples."""
    samples, parts = frame.scope.samples, tree.walk(node)
    if samples is None or any(isinstance(p, _GENERAL) for p in parts) or any(map(names.indices, names.symbols(node))):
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


def unless_digression(frame: Frame, history: History, judgement: Judgement) -> Judgement:
    if judgement.verdict != "wrong":
        return judgement
    statement, node = judgement.statement, judgement.node
    by_variable = judgement.code == "gradient-mismatch" and known_in(frame, node) & frame.variables
    if _is_arithmetic(frame, node) and not by_variable:
        return unchecked(statement, "undecided", "it seems to be about particular data", node)
    if _is_of_other_model(frame, history, judgement):
        return unchecked(statement, "no-problem", "it seems to use the problem's letters for something else", node)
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
