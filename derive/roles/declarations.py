"""Checks declared dimensions against the shapes that the problem gives its symbols."""

from derive.algebra.printing import plain
from derive.elaborate.lowering import context
from derive.elaborate.scope import Env
from derive.elaborate.symbols import resolve
from derive.elaborate.tensor import Unlowerable
from derive.notation import names
from derive.notation.declarations import declared_by, size_name
from derive.read.tree import Name, Node
from derive.roles.case import Case
from derive.roles.steps import Malformed, NoClaim, Step


def _lengths(case: Case, name: Name) -> list[str]:
    """The sizes of a variable, a multiplier, or a matrix such as Q that its own sentence defines entry by entry."""
    scope, statement = case.scope, case.statement
    if quantity := scope.quantities.get(resolve(scope, name) or ""):
        return [axis.name for axis in quantity.axes[len(names.indices(name)) :] if quantity.role != "data"]
    defined = scope.definitions.of(names.key(name), None, statement)[:1]
    if not any(len(names.indices(d.name)) == 2 and d.statement.sentence == statement.sentence for d in defined):
        return []
    try:
        return [dim.name for dim in context(scope, statement).value(name, Env()).dims]
    except Unlowerable:
        return []


def declaration_steps(case: Case, node: Node) -> list[Step]:
    scope = case.scope
    axes = {axis.name for quantity in scope.quantities.values() for axis in quantity.axes} & scope.sizes
    for declared in declared_by(node):
        own, dimensions = _lengths(case, declared.name), declared.dimensions or ()
        for axis, written in zip(own, dimensions, strict=True) if len(own) == len(dimensions) else ():
            stated = size_name(written)
            # Both letters must be the problem's own, or the author has merely renamed a size.
            if stated != axis and {stated, axis} <= axes:
                entries = "entries" if len(own) == 1 else "entries along one side"
                message = (
                    f"{plain(names.spelling(declared.name))} has {axis} {entries} in {case.world.where}, not {stated}"
                )
                return [Malformed(case.statement, node, "shape-mismatch", message)]
    return [NoClaim(case.statement, node, "declaration", "a declaration")]
