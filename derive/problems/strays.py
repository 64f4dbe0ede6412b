"""Constraints that stand apart from their problem: before the objective, or in a sentence of their own."""

from dataclasses import replace

from derive.discourse.notes import Notes
from derive.discourse.sketches import Sketch, moves_on
from derive.discourse.statements import Statement
from derive.elaborate.tensor import Unlowerable
from derive.notation import names
from derive.notation.declarations import declared_by, is_membership
from derive.problems.fidelity import is_real_space
from derive.problems.parts import defined_name
from derive.read import tree


def _restricts(statement: Statement, variables: set[str]) -> bool:
    node = statement.node
    if not isinstance(node, tree.Relation) or variables.isdisjoint(map(names.key, names.symbols(node))):
        return False
    if is_membership(node):
        is_space = is_real_space(node.sides[-1]) or any(declared.symmetric for declared in declared_by(node))
        return not is_space or any(declared.low or declared.definite == "semi" for declared in declared_by(node))
    defined = defined_name(node)
    return defined is None or defined[0] in variables or "demanded" in statement.features


def _check_words(statement: Statement, variables: set[str]) -> None:
    subjects = variables.intersection(map(names.key, names.symbols(statement.node)))
    if subjects and (statement.is_mention or is_membership(statement.node)) and "confined" in statement.features:
        raise Unlowerable(f"it constrains {min(subjects)} in words: write that as a formula", statement.node)


def with_strays(notes: Notes, sketch: Sketch, variables: set[str]) -> Sketch:
    """The sketch with the constraints that belong to it. In a file of one problem, none may be left over."""
    at, own = sketch.statement, sketch.statements
    is_alone = len(notes.sketches) == 1 and not any(moves_on(s) for s in notes.flow.statements if s not in own)
    last = max(statement.sentence for statement in own)
    others = {statement for other in notes.sketches if other is not sketch for statement in other.statements}
    found: list[Statement] = []
    for statement in notes.flow.statements:
        is_near = at.sentence <= statement.sentence <= last + 1 and statement.section == at.section
        if statement in others or not (is_alone or is_near):
            continue
        if is_alone:
            _check_words(statement, variables)
        is_known = statement in own or any(statement.node == other.node for other in own + found)
        if is_known or not _restricts(statement, variables):
            continue
        is_demanded = "demanded" in statement.features
        goes_on = bool(found) and found[-1].sentence == statement.sentence and "joined" in statement.features
        declares = statement.number < at.number and (is_membership(statement.node) or any(declared_by(statement.node)))
        if (is_demanded and (is_alone or statement.number < at.number)) or goes_on or declares:
            found.append(statement)
        elif is_alone and (statement.sentence <= last or "remark" not in statement.features):
            written = " ".join(statement.math.text[slice(*statement.node.span)].split())
            raise Unlowerable(f'{written[:60]} may be a constraint: if so, put it after "subject to"', statement.node)
    return replace(sketch, constraints=(*sketch.constraints, *found))
