"""Formulas and differences in plain text, for messages."""

from sympy import Add, Basic, Expr

from derive.algebra.normal import normal
from derive.algebra.printing import text
from derive.check.frame import Frame
from derive.interpret.scope import Context

_LONGEST_DIFFERENCE = 4  # terms; a longer one tells the reader nothing


def shown(frame: Frame, node: Basic, ctx: Context | None = None) -> str:
    return text(node, {**frame.quantities, **(ctx.extra if ctx else {})})


def difference(frame: Frame, written: Expr, correct: Expr, ctx: Context) -> str:
    """How the written formula departs from the right one."""
    gap = normal(written - correct, {**frame.quantities, **ctx.extra})
    if len(Add.make_args(gap)) > _LONGEST_DIFFERENCE or gap == 0:
        return f"it should be {shown(frame, correct, ctx)}"
    return f"it differs by {shown(frame, gap, ctx)}"


def problem_on(frame: Frame) -> str:
    if frame.standard:
        return f"the catalogue's {frame.standard}"
    return f"the {'Lagrangian' if frame.implied else 'problem'} on line {frame.line}"
