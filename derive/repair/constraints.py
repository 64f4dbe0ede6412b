"""Adds the constraints that a dual problem lacks, in the problem's own layout."""

import re

from derive.algebra.expr import names_in
from derive.discourse.statements import Statement, items_of
from derive.prove import plausible
from derive.read import tree
from derive.read.document import Math
from derive.repair.retrial import Retrial
from derive.repair.spelling import Spelling
from derive.repair.splices import Splice, after, before, rewritten

_ROW_START = re.compile(r"\\\\|\\begin\s*\{[A-Za-z*]+\}")


def _before(last: Statement, printed: list[str]) -> Splice:
    """Before the last constraint, which keeps the range and the full stop that trail it."""
    text, start = last.math.text, last.node.span[0]
    row = max((found.end() for found in _ROW_START.finditer(text, 0, start)), default=0)
    earlier = items_of(last.math)[: last.item]
    shares_row = any(item.span[1] > row for item in earlier if not isinstance(item, tree.Link | tree.Words))
    joint = r", \quad " if shares_row or "\\\\" not in text[:start] else rf" \\ {'& ' * text.count('&', row, start)}"
    return before(last.node, "".join(formula + joint for formula in printed), printed=True)


def with_missing_constraints(retrial: Retrial) -> tuple[Math, Math] | None:
    """The formula before and after."""
    way, sketch, last = retrial.outcome.way, retrial.unit.sketch, retrial.outcome.step.until
    if way is None or sketch is None or last is None:
        return None
    spelling = Spelling(retrial)
    missing = [retrial.case.world.in_own_terms(s.goal) for s in way.sequents if not plausible(*s)]
    if not missing or not set().union(*map(names_in, missing)) <= spelling.scope.quantities.keys():
        return None
    printed = [statement.formula for statement in spelling.printer().statements(missing)]
    opened = after(last.node, r" \quad \text{s.t.} \quad " + r", \quad ".join(printed), printed=True)
    math = rewritten(last.math, [_before(last, printed) if last in sketch.constraints else opened], spelling)
    return (last.math, math) if math else None
