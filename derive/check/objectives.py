"""Compares a formula in the multipliers with the Lagrangian, and so with the dual function."""

from dataclasses import replace

from sympy import Add, Expr, Integer

from derive.algebra.expr import Compare, Entry, Total, names_in
from derive.algebra.normal import is_positive, normal
from derive.algebra.substitute import substitute
from derive.check.frame import Frame, Level
from derive.check.judgement import Case, Judgement, judged, proved, unchecked, worded
from derive.check.maximised import maximised_over_absent
from derive.check.reading import NO_FEATURE_MAP, failure, known_in, lacks_feature_map, number_job, read
from derive.check.sides import Side, runs_over
from derive.check.wording import difference, problem_on
from derive.interpret import names
from derive.interpret.cues import last_said, says
from derive.interpret.scope import Context
from derive.interpret.symbols import resolve
from derive.interpret.tensor import ShapeError, Unlowerable


def _target(frame: Frame, written: Expr) -> Expr:
    return frame.lagrangian if frame.has_variables(written) else frame.sign * frame.derivation.lagrangian


def _closed_form(frame: Frame, written: Expr) -> Expr | None:
    derivation = frame.derivation
    if derivation.dual is None or derivation.function is None:
        return None
    keeps_all = names_in(written) & {equation.entry.name for equation in derivation.eliminated}
    return frame.sign * (derivation.function if keeps_all else derivation.dual).objective


def _substituted(frame: Frame, written: Expr) -> Expr:
    for equation in frame.derivation.minimisers:
        written = substitute(written, equation.entry, equation.expression)
    return written


def compare_side(case: Case, side: Side, scale: Expr, late: bool, optimal: bool) -> Judgement:
    """Compares one side with `scale` times the Lagrangian."""
    frame = case.frame
    try:
        ctx, written = read(frame, case.statement, number_job(side.core))
    except Unlowerable as error:
        return failure(case, side.node, error, is_claim=True)
    if frame.scope.samples and any(q.latex == frame.scope.samples.latex for q in ctx.extra.values()):
        return failure(case, side.node, ShapeError("a sample in it has no index"), is_claim=True)
    if lacks_feature_map(frame, ctx):
        return unchecked(case.statement, "undecided", NO_FEATURE_MAP, side.node)
    if ctx.extra:
        return unchecked(case.statement, "undecided", "it holds a point that is not one of the samples", side.node)
    is_lagrangian = frame.has_variables(written)
    levels = [Level.EVERYWHERE] * is_lagrangian + [Level.STATIONARY] * (late or not is_lagrangian)
    levels += [Level.OPTIMUM] * (optimal and bool(levels) and levels[-1] == Level.STATIONARY)
    target = scale * _target(frame, written)
    found = judged(case, ctx, side.node, Compare(written, "=", target), tuple(levels))
    closed = _closed_form(frame, written)
    correct = target if is_lagrangian or closed is None else scale * closed
    found = replace(found, written=written, correct=correct)
    where = problem_on(frame)
    if is_lagrangian and (found.code == "identity" or not late or _is_unsubstituted(frame, written, closed)):
        fault = f"not the Lagrangian of {where}: {_gap(found, frame, written, correct, ctx)}"
        return worded(found, ("lagrangian", f"the Lagrangian of {where}"), ("lagrangian-mismatch", fault))
    if is_lagrangian and closed is not None:
        written, correct = _substituted(frame, written), scale * closed
    fault = f"not the dual function of {where}: {_gap(found, frame, written, correct, ctx)}"
    return worded(found, ("dual-function", f"the dual function of {where}"), ("dual-mismatch", fault))


def _gap(found: Judgement, frame: Frame, written: Expr, correct: Expr, ctx: Context) -> str:
    wanted = found.verdict == "wrong" and found.case and not found.case.sifting
    return difference(frame, written, correct, ctx) if wanted else ""


def _is_unsubstituted(frame: Frame, written: Expr, closed: Expr | None) -> bool:
    """Whether a formula with variables in it is still the Lagrangian, rather than a step of the substitution."""
    eliminated = {equation.entry.name for equation in frame.derivation.minimisers}
    return (frame.abstract or frame.variables <= names_in(written)) and bool(eliminated or closed is None)


def _ratios(frame: Frame, written: Expr, closed: Expr) -> list[Expr]:
    """The positive constants by which one objective could be a multiple of the other."""
    symbols = frame.quantities
    mine = Add.make_args(normal(_substituted(frame, written), symbols))
    theirs = [term for term in Add.make_args(normal(closed, symbols)) if names_in(term) & frame.multipliers]
    ratios = dict.fromkeys(term / other for term in mine for other in theirs[:1])
    constants = [r for r in ratios if not r.has(Total) and not names_in(r) & frame.multipliers]
    return [ratio for ratio in constants if is_positive(ratio, symbols)]


def _equivalent(case: Case, side: Side, sign: int) -> Judgement | None:
    """A dual problem keeps its solutions when its objective is rescaled or loses a constant."""
    frame = case.frame
    try:
        ctx, written = read(frame, case.statement, number_job(side.core))
    except Unlowerable:
        return None
    closed = _closed_form(frame, written)
    if closed is None:
        return None
    target = sign * _target(frame, written)
    # While the multipliers' scale is still open, a numeric factor here too would excuse a missing ½.
    scales = [r for r in _ratios(frame, written, sign * closed) if r == 1 or not (case.sifting and r.is_Number)]
    idle = {entry: 0 for entry in closed.atoms(Entry) if entry.name in frame.omitted}
    options = [
        (sign * value, "with its idle multipliers at zero") for value in dict.fromkeys((closed, closed.xreplace(idle)))
    ]
    if (reduced := maximised_over_absent(frame, written, closed)) is not None:
        options.append((sign * reduced, "with one multiplier at its best value"))
    options += [(scale * target, "rescaled") for scale in scales if scale != 1]
    for scale in scales:
        terms = Add.make_args(normal(written - scale * sign * closed, frame.quantities))
        constant = Add(*(t for t in terms if names_in(t) and not names_in(t) & (frame.multipliers | frame.variables)))
        options += [(scale * target + constant, "up to a constant")] * (constant != 0)
    for value, how in options:
        if found := proved(case, ctx, side.node, Compare(written, "=", value), [Level.STATIONARY]):
            message = f"the dual objective of {problem_on(frame)}, {how}"
            return replace(found, code="dual-function", message=message, written=written)
    return None


def _names(sides: list[Side], kind: str) -> bool:
    """Whether the chain holds a letter for a value of this kind."""
    return any(side.kind == kind and not side.formula for side in sides)


def _may_use_stationarity(case: Case, side: Side, sides: list[Side]) -> bool:
    """The Lagrangian as first written must hold everywhere; later forms need hold only at its minimiser."""
    frame, history = case.frame, case.history
    minimised = any(len(s.wrappers) == 1 and runs_over(frame, s.wrappers[0]) == "variables" for s in sides)
    variables = (name for s in sides for name in names.symbols(s.core) if resolve(frame.scope, name) in frame.variables)
    at_minimiser = history.last is not None and any(any(names.unmarked(name)) for name in variables)
    is_later_step = minimised and side is not next(s for s in sides if s.formula)
    eliminated = {equation.entry.name for equation in frame.derivation.minimisers} - known_in(frame, side.core)
    is_substituted = history.last is not None and bool(eliminated) and says(case.statement.clause, "substitutes")
    is_late = is_later_step or at_minimiser or is_substituted
    return history.stationary or case.sketch is not None or is_late or _names(sides, "dual")


def _wrong_sense(case: Case, sides: list[Side]) -> Judgement | None:
    """For an objective that is right but for its sign, where the notes plainly say which way to optimise it."""
    sketch, statement = case.sketch, case.statement
    if sketch is None or not sketch.sense:
        return None
    said = last_said(statement.lead[-30:], "minimise", "maximise")
    if not any(side.wrappers for side in sides) and said[:3] != sketch.sense:
        return None
    message = f"this objective is to be {'max' if sketch.sense == 'min' else 'min'}imised, not {sketch.sense}imised"
    until = sketch.constraints[-1] if sketch.constraints else None
    return Judgement(statement, statement.node, "wrong", "wrong-sense", message, until=until, case=case)


def judge_side(case: Case, side: Side, sides: list[Side], sign: int) -> tuple[Judgement, int]:
    """The verdict, and the sign under which the side was read."""
    frame = case.frame
    of_values = any(s.kind in ("primal value", "dual value", "objective") for s in sides)
    optimal = of_values or (any(s.starred for s in sides) and case.sketch is None and side.kind != "dual")
    found = compare_side(case, side, Integer(sign), of_values or _may_use_stationarity(case, side, sides), optimal)
    if found.code == "lagrangian" and _names(sides, "dual"):
        found = replace(found, code="dual-function", message=f"the dual function of {problem_on(frame)}")
    if found.verdict != "wrong" or found.goal is None or not (side.kind == "dual" or case.sketch):
        return found, sign
    optimised = any(runs_over(frame, big) == "multipliers" for s in sides for big in s.wrappers)
    is_problem = optimised or case.sketch is not None
    if is_problem and (equivalent := _equivalent(case, side, sign)):
        return equivalent, sign
    negated = compare_side(case, side, Integer(-sign), True, False)
    if not negated.passed or (_names(sides, "lagrangian") and not is_problem):
        return found, sign
    if side.kind == "dual" and (wrong := _wrong_sense(case, sides)):
        return wrong, -sign
    # A new letter may be given to the negated dual; one that is known may not change its sign.
    is_maximised = frame.sign * sign > 0 and says(case.statement.after[:30], "maximise")
    return (negated, -sign) if case.sketch or (_names(sides, "name") and not is_maximised) else (found, sign)


def sign_from(frame: Frame, sense: str) -> int:
    """A dual that is optimised in the primal's own sense is the negated one."""
    return -1 if sense == ("min" if frame.sign > 0 else "max") else 1
