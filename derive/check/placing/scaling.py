"""The factor and the sign with which an author carries the objective into the Lagrangian."""

from dataclasses import replace

from sympy import Add, Expr

from derive.algebra.expr import Total, names_in
from derive.algebra.normal import is_positive, normal, vanishes
from derive.check.frame import Frame
from derive.interpret.scope import Context


def _objective_in(frame: Frame, written: Expr, ctx: Context) -> Expr:
    terms = Add.make_args(normal(written, frame.problem.symbols))
    return Add(*(term for term in terms if not names_in(term) & ctx.opened.keys()))


def _halved(frame: Frame, written: Expr, ctx: Context) -> Frame:
    """A constant factor on a lone squared norm changes no minimiser, and authors set it to ½ in passing."""
    norms = list(frame.unlifted.atoms(Total))
    if len(norms) != 1 or frame.unlifted.is_Add or frame.own != len(frame.problem.constraints):
        return frame
    if not norms[0].body.is_Pow:
        return frame
    half, symbols = norms[0] / 2, frame.problem.symbols
    if vanishes(frame.unlifted - half, symbols) or not vanishes(_objective_in(frame, written, ctx) - half, symbols):
        return frame
    if names_in(frame.unlifted / half) & frame.variables or not is_positive(frame.unlifted / half, symbols):
        return frame
    assuming = (*frame.assuming, "the objective's constant factor is taken as ½")
    return replace(frame, problem=replace(frame.problem, objective=half), unlifted=half, assuming=assuming)


def _rescaled(frame: Frame, written: Expr, ctx: Context) -> Frame:
    """Nor does one positive factor on all the terms of an objective, as in going from λ to C."""
    symbols = frame.problem.symbols
    theirs = Add.make_args(normal(frame.unlifted, symbols))
    if len(theirs) < 2 or frame.own != len(frame.problem.constraints):
        return frame
    mine = _objective_in(frame, written, ctx)
    for ratio in (term / theirs[0] for term in Add.make_args(mine)):
        is_constant = ratio != 1 and not ratio.has(Total) and not names_in(ratio) & frame.variables
        if is_constant and is_positive(ratio, symbols) and vanishes(mine - ratio * frame.unlifted, symbols):
            scaled = Add(*(ratio * term for term in Add.make_args(frame.unlifted)))
            assuming = (*frame.assuming, "the objective is rescaled as in the Lagrangian")
            return replace(frame, problem=replace(frame.problem, objective=scaled), unlifted=scaled, assuming=assuming)
    return frame


def sign_of(frame: Frame, written: Expr, ctx: Context) -> int:
    """Whether the Lagrangian of a maximisation keeps the objective's sign, or takes that of the standard form."""
    negated = vanishes(_objective_in(frame, written, ctx) - frame.unlifted, frame.problem.symbols)
    return 1 if negated else frame.sign


def as_scaled(frame: Frame, written: Expr, ctx: Context) -> Frame:
    """The frame with its objective at the scale that the Lagrangian has."""
    return _rescaled(_halved(frame, written, ctx), written, ctx)
