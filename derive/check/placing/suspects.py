"""Blames the primal, where it alone is at odds with the notes' derivation and with the usual problem."""

from sympy import Add, Expr

from derive.algebra.expr import Compare, free_indices
from derive.algebra.normal import normal, vanishes
from derive.algebra.substitute import rename
from derive.check.frame import Frame, Level
from derive.check.judgement import Judgement
from derive.check.placing.standards import is_usual
from derive.check.placing.threads import Thread
from derive.check.wording import shown


def _shapes(frame: Frame) -> set[tuple[str, str, object]]:
    return {(q.name, q.role, q.axes) for q in frame.primal.problem.quantities}


def _aligned(part: Expr, like: Expr) -> Expr | None:
    mine, theirs = free_indices(part), free_indices(like)
    fits = [index.size for index in mine] == [index.size for index in theirs]
    return rename(part, dict(zip(mine, theirs, strict=True))) if fits else None


def _unmatched(frame: Frame, other: Frame) -> list[int]:
    """The objective (0) and the constraints (from 1) of one problem that the other lacks."""

    def occurs(part: Expr) -> bool:
        aligned = (_aligned(candidate, part) for candidate in other.parts)
        return any(c is not None and vanishes(part - c, frame.problem.symbols) for c in aligned)

    return [k for k, part in enumerate(frame.parts) if not occurs(part)]


def _unsigned(frame: Frame, part: Expr) -> set[tuple[Expr, Expr]]:
    terms = (term.as_coeff_Mul() for term in Add.make_args(normal(part, frame.problem.symbols)))
    return {(abs(number), rest) for number, rest in terms}


def faulty_primal(suspect: Thread, meant: Frame, signs_only: bool = False, borne_out: bool = False) -> Judgement | None:
    """The one part in which a primal, from which nothing has been derived yet, departs from the problem meant.

    A usual part is never blamed. An unusual one is, if the part meant is usual or the later formulas bear it out.
    """
    stated = suspect.frame
    if suspect.history.last or stated.implied or stated.own != meant.own or _shapes(stated) != _shapes(meant):
        return None
    mine, theirs = _unmatched(stated, meant), _unmatched(meant, stated)
    if len(mine) != 1 or len(theirs) != 1 or bool(mine[0]) != bool(theirs[0]):
        return None
    written, wanted = stated.parts[mine[0]], meant.parts[theirs[0]]
    aligned = _aligned(wanted, written)
    rescaled = not mine[0] and not written.is_Add
    if aligned is None or rescaled or (signs_only and _unsigned(stated, written) != _unsigned(stated, aligned)):
        return None
    if is_usual(stated, written) or not (borne_out or is_usual(meant, wanted)):
        return None
    primal = stated.primal
    statement = primal.sources[mine[0] - 1] if mine[0] else primal.sketch.statement
    right = meant.primal.problem.constraints[theirs[0] - 1].relation if theirs[0] else meant.primal.problem.objective
    message = f"at odds with the rest of the notes, which need {shown(meant, right)} here"
    goal, setting = Compare(written, "=", aligned), stated.setting(Level.EVERYWHERE)
    return Judgement(statement, statement.node, "wrong", "primal-mismatch", message, goal=goal, setting=setting)
