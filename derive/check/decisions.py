"""The decision function written in terms of the multipliers."""

from dataclasses import replace

from derive.algebra.expr import Compare, Entry, Total, fresh, names_in
from derive.algebra.normal import is_positive, normal
from derive.algebra.substitute import substitute
from derive.check.assertions import is_current
from derive.check.frame import Level
from derive.check.judgement import Case, Judgement, judged, proved, worded
from derive.check.reading import failure, known_in, number_job, read
from derive.check.wording import problem_on, shown
from derive.duality.kernels import decision_function
from derive.interpret import names
from derive.interpret.cues import says
from derive.interpret.primal import UnboundIndex
from derive.interpret.symbols import NEW_POINT
from derive.interpret.tensor import Unlowerable
from derive.read import tree
from derive.read.tree import Node


def judge_decision(case: Case, node: Node, named: Node | None) -> Judgement | None:
    """None where the formula is no sum over the multipliers at a new point."""
    frame = case.frame
    body = names.bare(node)
    if isinstance(body, tree.Call) and body.function == "sign":
        body = body.arguments[0]
    is_meant = known_in(frame, body) & frame.named or (frame.named and says(case.statement.clause, "predicts"))
    if not is_meant or not any(isinstance(part, tree.Big) for part in tree.walk(body)):
        return None
    decision = decision_function(frame.derivation)
    if decision is None:
        return None
    try:
        ctx, written = read(frame, case.statement, number_job(body))
    except UnboundIndex as error:
        head = names.head(named)
        is_new_point = head is not None and bool(head[1]) and not any(map(names.indices, head[1] or ()))
        return failure(case, node, error, is_claim=True) if is_new_point else None
    except Unlowerable:
        return None
    if ctx.extra.keys() != {NEW_POINT}:
        return None
    k = fresh(decision.point.axes[0])
    true = substitute(decision.expression, Entry(decision.point.name, k), Entry(NEW_POINT, k))
    right = ("decision-function", f"the decision function of {problem_on(frame)}")
    # The sign of a novelty score is a convention, and a weighted sum may be named before the intercept is added.
    intercepts = {Entry(name): 0 for name in names_in(true) & frame.variables if not frame.quantities[name].axes}
    others = [-true] * (not decision.labels and len(frame.sample_constraints) == 1)
    for value in (true, *others):
        if found := proved(case, ctx, node, Compare(written, "=", value), (Level.STATIONARY, Level.OPTIMUM)):
            return worded(found, right, right)
    if not names_in(written) & frame.variables:
        part = Compare(written, "=", true.xreplace(intercepts))
        predicts = body is not names.bare(node) or says(case.statement.clause, "predicts")
        if named is None or (not predicts and proved(case, ctx, node, part, (Level.STATIONARY, Level.OPTIMUM))):
            return None
    if not is_current(case):
        return None
    correct = true
    for equation in frame.derivation.minimisers:
        correct = substitute(correct, equation.entry, equation.expression)
    correct = normal(correct, {**frame.quantities, **ctx.extra})
    ratio = normal(written, {**frame.quantities, **ctx.extra}) / correct
    if body is not names.bare(node) and not ratio.has(Total) and is_positive(ratio, frame.quantities):
        scaled = proved(case, ctx, node, Compare(written, "=", ratio * true), (Level.STATIONARY,))
        return scaled and worded(scaled, right, right)  # a sign is blind to a positive factor
    found = replace(
        judged(case, ctx, node, Compare(written, "=", true), (Level.OPTIMUM,)), written=written, correct=correct
    )
    fault = f"not the decision function of {problem_on(frame)}, which is {shown(frame, correct, ctx)}"
    return worded(found, right, ("decision-mismatch", fault))
