"""Checks declared dimensions against the shapes that the problem gives its symbols."""

from derive.algebra.printing import plain
from derive.check.judgement import Case, Judgement, given
from derive.check.wording import problem_on
from derive.interpret import names
from derive.interpret.declarations import declared_by, size_name
from derive.interpret.lowering import context
from derive.interpret.scope import Env
from derive.interpret.symbols import resolve
from derive.interpret.tensor import Unlowerable
from derive.read import tree
from derive.read.tree import Name, Node


def _lengths(case: Case, name: Name) -> list[str]:
    """The sizes of a variable, a multiplier, or a matrix such as Q that its own sentence defines entry by entry."""
    frame, statement = case.frame, case.statement
    if quantity := frame.scope.quantities.get(resolve(frame.scope, name) or ""):
        return [axis.name for axis in quantity.axes[len(names.indices(name)) :] if quantity.role != "data"]
    defined = frame.definitions.of(names.key(name), None, statement)[:1]
    if not any(len(names.indices(d.name)) == 2 and d.statement.sentence == statement.sentence for d in defined):
        return []
    try:
        return [dim.name for dim in context(frame.scope, statement).value(name, Env()).dims]
    except Unlowerable:
        return []


def judge_declaration(case: Case, node: Node) -> list[Judgement]:
    frame = case.frame
    axes = {axis.name for quantity in frame.scope.quantities.values() for axis in quantity.axes} & frame.primal.sizes
    for declared in declared_by(node):
        own, dimensions = _lengths(case, declared.name), declared.dimensions or ()
        for axis, written in zip(own, dimensions, strict=True) if len(own) == len(dimensions) else ():
            stated = size_name(written)
            # Both letters must be the problem's own, or the author has merely renamed a size.
            if stated != axis and {stated, axis} <= axes:
                spelt = plain(names.spelling(declared.name))
                entries = "entries" if len(own) == 1 else "entries along one side"
                message = f"{spelt} has {axis} {entries} in {problem_on(frame)}, not {stated}"
                return [Judgement(case.statement, node, "wrong", "shape-mismatch", message, case=case)]
    return [given(case.statement, "declaration", "a declaration", node)] if isinstance(node, tree.Relation) else []
