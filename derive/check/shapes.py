"""Checks declared dimensions against the shapes that the problem gives its symbols."""

from derive.algebra.printing import plain
from derive.check.judgement import Case, Judgement, given
from derive.check.wording import problem_on
from derive.interpret import names
from derive.interpret.declarations import declared_by, size_name
from derive.interpret.symbols import resolve
from derive.read import tree
from derive.read.tree import Node


def judge_declaration(case: Case, node: Node) -> list[Judgement]:
    frame = case.frame
    axes = {axis.name for quantity in frame.scope.quantities.values() for axis in quantity.axes} & frame.primal.sizes
    for declared in declared_by(node):
        quantity = frame.scope.quantities.get(resolve(frame.scope, declared.name) or "")
        if quantity is None or quantity.role == "data" or not declared.dimensions:
            continue
        own = quantity.axes[len(names.indices(declared.name)) :]
        for axis, written in (
            zip(own, declared.dimensions, strict=False) if len(own) == len(declared.dimensions) else ()
        ):
            stated = size_name(written)
            # Both letters must be the problem's own, or the author has merely renamed a size.
            if stated != axis.name and {stated, axis.name} <= axes:
                spelt = plain(names.spelling(declared.name))
                message = f"{spelt} has {axis.name} entries in {problem_on(frame)}, not {stated}"
                return [Judgement(case.statement, node, "wrong", "shape-mismatch", message, case=case)]
    return [given(case.statement, "declaration", "a declaration", node)] if isinstance(node, tree.Relation) else []
