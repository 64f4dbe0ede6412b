"""Blames once: finds the earlier error that a wrong formula repeats or follows from."""

from dataclasses import replace

from sympy import Expr

from derive.algebra.derivative import derivative
from derive.algebra.expr import Compare, Condition, Entry, Index, free_indices, names_in
from derive.algebra.normal import vanishes
from derive.algebra.substitute import rename
from derive.check.frame import Frame, Level
from derive.check.judgement import Judgement, all_well
from derive.check.values import judge_values
from derive.interpret import names
from derive.prove import Setting, plausible, prove
from derive.read.tree import Group, Name, Product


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


def _faulty_definition(wrong: Judgement) -> Judgement | None:
    """Q_ij = K(x_i, x_j), where the formula that uses it would be right if it held the labels too."""
    case, ctx = wrong.case, wrong.reading
    labels = case.frame.scope.labels if case else None
    if case is None or ctx is None or labels is None or wrong.goal is None or wrong.code != "dual-mismatch":
        return None
    for definition in ctx.definitions:
        letters = definition.name.above + definition.name.below
        if definition.parameters is None and len(names.indices(definition.name)) == 2:
            factors = (*(Name(labels.name, below=(letter,)) for letter in letters), Group((definition.body,)))
            mended = replace(definition, body=Product(factors, ("",) * 2))
            frame = replace(case.frame, definitions=case.frame.definitions.replacing(definition, mended))
            if all_well(judge_values(replace(case, frame=frame)) or ()):
                message = (
                    f"the dual objective that uses it is right only with the factor {labels.name}_i {labels.name}_j"
                )
                statement = definition.statement
                return replace(
                    wrong,
                    statement=statement,
                    node=statement.node,
                    span=None,
                    case=None,
                    code="definition-mismatch",
                    message=message,
                )
    return None


def blamed(judgement: Judgement, frame: Frame, mistakes: tuple[Judgement, ...]) -> list[Judgement]:
    """The judgement with its origin, and that origin too where it is found only now."""
    judgement = _with_origin(judgement, frame, mistakes)
    origin = _faulty_definition(judgement) if judgement.verdict == "wrong" and not judgement.follows else None
    return [origin, replace(judgement, follows=origin)] if origin else [judgement]


def _with_origin(judgement: Judgement, frame: Frame, mistakes: tuple[Judgement, ...]) -> Judgement:
    if judgement.verdict != "wrong" or judgement.follows:
        return judgement
    origin = next((earlier for earlier in mistakes if _inherits(judgement, earlier, frame)), None)
    return replace(judgement, follows=origin.follows or origin) if origin else judgement
