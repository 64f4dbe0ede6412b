"""How a formula departs from the right one, in plain text."""

from typing import Any

from sympy import Add, Expr

from derive.algebra.expr import Compare
from derive.algebra.normal import normal
from derive.elaborate.unfold import has_positions
from derive.roles.grounds import Grounded, unfolded

_LONGEST_DIFFERENCE = 4  # terms; a longer one tells the reader nothing


def difference(found: Grounded[Any], written: Expr, correct: Expr) -> str:
    gap = written - correct
    if not has_positions(gap):
        return found.show(normal(gap, found.quantities))
    goal, setting = unfolded(Compare(gap, "=", 0), found.facts, found.quantities, found.read.lengths)
    parts = [part.left for part in sorted(goal.atoms(Compare), key=str) if part.right == 0]
    gaps = [part for part in (normal(part, setting.symbols) for part in parts) if part != 0]
    return found.case.world.show(gaps[0], setting.symbols) if gaps else "a term"


def departure(found: Grounded[Any], written: Expr, correct: Expr) -> str:
    if not has_positions(written - correct):
        gap = normal(written - correct, found.quantities)
        if len(Add.make_args(gap)) > _LONGEST_DIFFERENCE or gap == 0:
            return f"it should be {found.show(correct)}"
    return f"it differs by {difference(found, written, correct)}"
