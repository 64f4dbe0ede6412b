"""A constraint of the primal written out on its own, before or after the problem, with a slip."""

from dataclasses import replace

from derive.algebra.expr import Compare, names_in
from derive.check.frame import Level
from derive.check.judgement import Case, Judgement, judged
from derive.check.premises import attached
from derive.check.reading import read, relation_job
from derive.check.wording import problem_on, shown
from derive.interpret.cues import says
from derive.interpret.tensor import Unlowerable
from derive.read import tree

_REACH = 15  # statements between it and the problem
_FEWEST_SYMBOLS = 4  # with fewer, the likeness to a constraint may be chance


def _judged(case: Case) -> Judgement | None:
    frame, statement = case.frame, case.statement
    try:
        ctx, conditions = read(frame, statement, relation_job(statement.node))
    except Unlowerable:
        return None
    claim = conditions[0]
    twins = [c for c in frame.problem.constraints[: frame.own] if names_in(c.relation) == names_in(claim)]
    if any(slip.kind == "spread" for slip in ctx.slips):
        return None
    if not twins or len(names_in(claim)) < _FEWEST_SYMBOLS or not isinstance(claim, Compare):
        return None
    found = judged(case, ctx, statement.node, claim, (Level.OPTIMUM,))
    message = f"not a constraint of {problem_on(frame)}, which has {shown(frame, twins[0].relation)}"
    return replace(found, code="primal-mismatch", message=message, case=None) if found.verdict == "wrong" else found


def judge_restatement(cases: list[Case]) -> Judgement | None:
    """Wrong where it is said of every sample, has just a constraint's symbols, and fits none of the problems."""
    if not cases:
        return None
    statement = cases[0].statement
    node, attachment = statement.node, attached(cases[0].notes.flow, statement)
    is_bound = isinstance(node, tree.Relation) and node.signs in (("<=",), (">=",)) and statement.math.display
    if not is_bound or attachment.premises or attachment.is_condition or says(statement.clause, "denied"):
        return None
    if statement.ranges[0].within is not None:
        return None
    near = (case for case in cases if abs(case.frame.primal.sketch.statement.number - statement.number) <= _REACH)
    found = [judgement for judgement in map(_judged, near) if judgement]
    return found[0] if found and all(judgement.verdict == "wrong" for judgement in found) else None
