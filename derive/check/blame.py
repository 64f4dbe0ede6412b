"""Blames once: finds the earlier error that a wrong formula repeats or follows from."""

from dataclasses import replace

from sympy import Expr

from derive.algebra.derivative import derivative
from derive.algebra.expr import Compare, Condition, Entry, Index, free_indices, names_in
from derive.algebra.normal import vanishes
from derive.algebra.substitute import rename
from derive.check.decide import Setting, plausible, prove
from derive.check.frame import Frame, Level
from derive.check.judgement import Judgement


def _follows(goal: Condition, setting: Setting) -> bool:
    return plausible(goal, setting) and prove(goal, setting) is not None


def _inherits(wrong: Judgement, earlier: Judgement, frame: Frame) -> bool:
    if wrong.goal is None or earlier.goal is None or wrong.setting is None:
        return wrong.code == earlier.code and wrong.message == earlier.message and wrong.goal is earlier.goal
    if not names_in(earlier.goal) <= {quantity.name for quantity in wrong.setting.quantities}:
        return False
    quantities, written = wrong.setting.quantities, wrong.written
    if earlier.code in ("lagrangian-mismatch", "dual-mismatch") and earlier.written is not None:
        same = None if written is None else Compare(written, "=", earlier.written)
        if same is not None and wrong.code != "gradient-mismatch":
            if vanishes(written - earlier.written, frame.quantities):
                return True
            if _follows(same, frame.setting(Level.STATIONARY)):
                return True
        if earlier.code == "dual-mismatch":
            return False
        entries = [Entry(q.name, *(Index(f"#k{k}", a) for k, a in enumerate(q.axes))) for q in frame.problem.variables]
        gradients = [derivative(earlier.written, entry, frame.quantities) for entry in entries]
        if wrong.code == "gradient-mismatch":
            return any(_same_gradient(wrong, gradient, frame) for gradient in gradients)
        hypotheses = (*frame.derivation.kkt.dual, *(Compare(gradient, "=", 0) for gradient in gradients))
        return _follows(wrong.goal if same is None else same, Setting(quantities, hypotheses))
    premise = earlier.goal
    if earlier.code == "gradient-mismatch":
        if wrong.code == earlier.code:
            return _same_gradient(wrong, earlier.written, frame)
        premise = Compare(earlier.written, "=", 0)
    return written is None and _follows(wrong.goal, Setting(quantities, (premise,)))


def _same_gradient(wrong: Judgement, gradient: Expr, frame: Frame) -> bool:
    assert wrong.written is not None
    mine, theirs = free_indices(wrong.written), free_indices(gradient)
    aligned = rename(gradient, dict(zip(theirs, mine, strict=False)))
    return [i.size for i in mine] == [i.size for i in theirs] and vanishes(wrong.written - aligned, frame.quantities)


def with_origin(judgement: Judgement, frame: Frame, mistakes: tuple[Judgement, ...]) -> Judgement:
    if judgement.verdict != "wrong" or judgement.follows:
        return judgement
    origin = next((earlier for earlier in mistakes if _inherits(judgement, earlier, frame)), None)
    return replace(judgement, follows=origin.follows or origin) if origin else judgement
