"""A dual objective from which the author has maximised one multiplier away, as in the log-sum-exp form."""

from sympy import Add, Dummy, Expr, exp, log

from derive.algebra.expr import Entry, Total, names_in
from derive.algebra.normal import normal
from derive.check.frame import Frame


def maximised_over_absent(frame: Frame, written: Expr, closed: Expr) -> Expr | None:
    """`closed` at the best value of the one free scalar multiplier that `written` lacks, where that has a formula."""
    absent = (names_in(closed) & frame.multipliers) - names_in(written)
    free = [c.multiplier for c in frame.problem.constraints if c.is_equality and not c.indices]
    dual = frame.derivation.dual
    if (
        len(absent) != 1
        or not absent <= set(free)
        or dual is None
        or any(absent & names_in(c) for c in dual.constraints)
    ):
        return None
    entry, t = Entry(min(absent)), Dummy(real=True)
    objective = normal(closed, frame.quantities)
    if any(total.has(entry) for total in objective.atoms(Total)):
        return None
    parts: dict[Expr, Expr] = {}
    for term in Add.make_args(objective.xreplace({entry: t})):
        coefficient, shape = term.as_independent(t, as_Add=False)
        parts[shape] = parts.get(shape, 0) + coefficient
    rest, slope = parts.pop(1, 0), parts.pop(t, 0)
    if len(parts) != 1:
        return None
    ((shape, weight),) = parts.items()
    if shape == t**2:
        return rest - slope**2 / (4 * weight)
    if shape not in (exp(t), exp(-t)) or slope == 0:
        return None
    rate = shape.args[0] / t
    return rest - slope / rate * (1 + log(-rate * weight / slope))
