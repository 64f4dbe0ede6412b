"""The decision function written in terms of the multipliers."""

from collections.abc import Iterator

from derive.algebra.expr import Compare, Entry, Total, fresh, names_in
from derive.algebra.normal import is_positive, normal
from derive.algebra.substitute import substitute
from derive.duality.kernels import decision_function
from derive.elaborate.symbols import NEW_POINT
from derive.elaborate.tensor import UnboundIndex, Unlowerable
from derive.notation import names
from derive.read import tree
from derive.read.tree import Node
from derive.roles import habits
from derive.roles.case import Case
from derive.roles.grounds import Grounded, ground, number_job
from derive.roles.steps import Choice, Fault, Way
from derive.roles.world import Level


def _score(node: Node) -> Node:
    body = names.bare(node)
    return body.arguments[0] if isinstance(body, tree.Call) and body.function == "sign" else body


def is_decision(case: Case, node: Node, named: Node | None) -> bool:
    """Whether it is a sum over the multipliers at a new point, which is named or said to predict."""
    body, world = _score(node), case.world
    predicts = body is not names.bare(node) or "decision" in case.statement.features
    if not world.named or not any(isinstance(part, tree.Big) for part in tree.walk(body)):
        return False
    if not (case.known_in(body) & world.named or predicts) or not (predicts or named is not None):
        return False
    if case.scope.samples is None or decision_function(world.derivation) is None:
        return False
    try:
        found = ground(case, [body], number_job(body))
    except UnboundIndex:
        head = names.head(named)
        return head is not None and bool(head[1]) and not any(map(names.indices, head[1] or ()))
    except Unlowerable:
        return False
    return found.ctx.extra.keys() == {NEW_POINT} and not found.strangers


def decision_ways(case: Case, node: Node) -> Iterator[Way]:
    world, body = case.world, _score(node)
    decision = decision_function(world.derivation)
    assert decision is not None
    found: Grounded = ground(case, [body], number_job(body))
    habits.refuse_written_kernel(world, found.built)
    written, k = found.built, fresh(decision.point.axes[0])
    true = correct = substitute(decision.expression, Entry(decision.point.name, k), Entry(NEW_POINT, k))
    for equation in world.derivation.minimisers:
        correct = substitute(correct, equation.entry, equation.expression)
    correct = normal(correct, found.quantities)
    words = {"code": "decision-function", "message": f"the decision function of {world.where}", "written": written}
    fault = Fault(
        "decision-mismatch", lambda: f"not the decision function of {world.where}, which is {found.show(correct)}"
    )
    yield found.way(Compare(written, "=", true), Level.STATIONARY, **words)
    yield found.way(Compare(written, "=", true), Level.OPTIMUM, fault, correct=correct, **words)
    if not decision.labels and len(habits.margins(world)) == 1:
        yield found.way(Compare(written, "=", -true), Level.STATIONARY, **words)  # a novelty score has either sign
    is_signed = body is not names.bare(node)
    ratio = normal(written, found.quantities) / correct
    if is_signed and not ratio.has(Total) and is_positive(ratio, world.quantities):
        yield found.way(Compare(written, "=", ratio * true), Level.STATIONARY, **words)
    if not is_signed and not names_in(written) & world.variables and "decision" not in case.statement.features:
        intercepts = {Entry(name): 0 for name in names_in(true) & world.variables if not world.quantities[name].axes}
        choices = (Choice("silence", "it is the weighted sum before the intercept is added"),)
        yield found.way(Compare(written, "=", true.xreplace(intercepts)), Level.STATIONARY, choices=choices, **words)
