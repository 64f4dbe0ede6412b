"""Sorts what stands around an objective into constraints, declarations and definitions."""

from collections.abc import Collection
from dataclasses import replace

from derive.discourse.notes import Notes
from derive.discourse.sketches import Sketch
from derive.discourse.statements import Statement
from derive.elaborate.conditions import cone_in
from derive.notation import names
from derive.notation.declarations import declared_by, is_membership
from derive.notation.letters import FEATURE_MAPS
from derive.read import tree
from derive.read.tree import Node


def with_definitions(notes: Notes, node: Node, at: Statement, spelt_out: Collection[str], depth: int = 2) -> list[Node]:
    """The formula, then the bodies of the functions that it calls and of the letters in `spelt_out`."""
    found = [node]
    if not depth:
        return found
    bodies = [
        definition.body
        for name, arity in names.calls(node)
        for definition in notes.definitions.in_primal(names.key(name), arity, at)[:1]
        if len(names.indices(definition.name)) == len(names.indices(name)) and name.letter not in FEATURE_MAPS
    ]
    letters = dict.fromkeys(key for key in map(names.key, names.symbols(node)) if key in spelt_out)
    bodies += [definition.body for key in letters for definition in notes.definitions.of(key, None, at)[:1]]
    for body in bodies:
        if body is not node:
            found += with_definitions(notes, body, at, spelt_out, depth - 1)
    return found


def unnamed(node: Node) -> Node:
    """The relation without a name given to it on the way: `g(w) = ... ≤ 0`, `c_i: ...`."""
    while isinstance(node, tree.Relation) and len(node.signs) > 1:
        named = names.head(node.sides[0])
        if not named or not (node.signs[0] in (":", ":=") or (node.signs[0] == "=" and named[1])):
            break
        node = replace(node, sides=node.sides[1:], signs=node.signs[1:])
    return node


def defined_name(node: Node) -> tuple[str, bool] | None:
    """The name that an equation could define, and whether it takes arguments."""
    if not isinstance(node, tree.Relation) or not set(node.signs) <= {"=", ":="}:
        return None
    side = node.sides[0].base if isinstance(node.sides[0], tree.Transpose) else node.sides[0]
    named = names.head(side)
    if named is None or names.number(node.sides[-1]) is not None:
        return None
    return names.key(named[0]), named[1] is not None


def is_conic(notes: Notes, node: Node) -> bool:
    cone = cone_in(node.sides[-1]) if isinstance(node, tree.Relation) and node.signs[-1] == "in" else None
    return cone is not None and notes.is_cone(cone)


def is_aside(notes: Notes, node: Node, statement: Statement, listed: set[str]) -> bool:
    """A declaration or a definition, which stands among the constraints but is none."""
    if is_membership(node):
        confines = any((d.low and not d.discrete) or d.definite == "semi" for d in declared_by(node))
        return not confines and not is_conic(notes, node)
    defined = defined_name(node)
    if defined is None or defined[0] in listed:
        is_equation = isinstance(node, tree.Relation) and set(node.signs) <= {"=", ":="}
        return is_equation and any(declared.signs for declared in declared_by(node))
    return defined[1] or "explained" in statement.features or any(map(names.is_dots, tree.walk(node)))


def abbreviations(notes: Notes, at: Statement, listed: set[str]) -> set[str]:
    """Letters defined beside the problem that are no data of their own: r = Ax - b, Y = diag(y)."""
    found = set()
    for statement in notes.flow.around(at, 4, 8):
        defined = defined_name(statement.node)
        if defined is None or defined[1] or defined[0] in listed or statement.section != at.section:
            continue
        is_constraint = statement.number > at.number and not is_aside(notes, statement.node, statement, listed)
        for definition in notes.definitions.of(defined[0], None, at)[:1]:
            body = definition.body
            is_diagonal = isinstance(body, tree.Call) and body.function == "diag"
            has_variable = not listed.isdisjoint(map(names.key, names.symbols(body)))
            is_listing = any(map(names.is_dots, tree.walk(body)))
            if not is_listing and (is_diagonal or (has_variable and not is_constraint)):
                found.add(defined[0])
    return found


def needed_abbreviations(notes: Notes, sketch: Sketch) -> set[str]:
    """In notes, letters are reused freely. Spelt out are only Y = diag(y), and the f_i = w·x_i + b that hides w."""
    at = sketch.statement
    relations = [node for statement, node in sketch.relations if not is_aside(notes, node, statement, set())]
    written = {names.key(name): name for node in (sketch.objective, *relations) for name in names.symbols(node)}
    listed = set(map(names.key, sketch.variables or names.symbols(sketch.objective)))
    hidden = listed - set().union(*(_reached(notes, node, at) for node in relations))
    found = set()
    for key, name in written.items():
        for definition in notes.definitions.of(key, None, at)[:1] if key not in listed else ():
            body, reached = definition.body, _reached(notes, definition.body, at)
            is_diagonal = isinstance(body, tree.Call) and body.function == "diag" and not reached & listed
            is_linear = not any(isinstance(part, tree.Call | tree.Norm | tree.Big) for part in tree.walk(body))
            is_output = names.indices(definition.name) and names.indices(name) and relations and reached & hidden
            if (is_diagonal and not any(map(names.is_dots, tree.walk(body)))) or (is_linear and is_output):
                found.add(key)
    return found


def _reached(notes: Notes, node: Node, at: Statement) -> set[str]:
    return {names.key(name) for part in with_definitions(notes, node, at, ()) for name in names.symbols(part)}


def is_domain(node: Node) -> bool:
    """x ∈ D, for the set on which the functions are defined."""
    space = node.sides[-1] if isinstance(node, tree.Relation) and node.signs == ("in",) else None
    is_lettered = isinstance(space, tree.Name) and space.letter in ("D", "X", "H", "F") and not space.below
    return is_lettered or (isinstance(space, tree.Call) and space.function == "dom")
