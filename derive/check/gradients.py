"""Chains that start from a derivative of the Lagrangian or of the dual function."""

from collections.abc import Callable
from dataclasses import replace

from sympy import Expr

from derive.algebra.expr import Compare
from derive.check.frame import Level
from derive.check.judgement import Case, Judgement, given, judged, worded
from derive.check.reading import failure, read
from derive.check.sides import names_lagrangian
from derive.check.wording import difference, problem_on
from derive.interpret import names
from derive.interpret.conditions import components
from derive.interpret.definitions import EQUALS
from derive.interpret.lowering import differentiated_by
from derive.interpret.scope import Context, Env, Scope
from derive.interpret.symbols import resolve
from derive.interpret.tensor import ShapeError, Unlowerable, indexed, mapped
from derive.read import tree
from derive.read.tree import Node


def _job(derivative: Node, side: Node) -> Callable[[Context], Callable[[], tuple[Expr, Expr]]]:
    def job(ctx: Context) -> Callable[[], tuple[Expr, Expr]]:
        true, written = ctx.value(derivative, Env()), ctx.value(side, Env())
        if true.rank == 1 and not written.rank and len(ctx.free) == 1:
            true = indexed(true, list(ctx.free.values()))  # ∂L/∂ξ for ∂L/∂ξ_i
        if true.rank != written.rank and not written.constant:
            raise ShapeError(f"the derivative is {true.kind} and this is {written.kind}", side)
        shape = mapped(lambda *_: 0, true, written)
        return lambda: (true.at(*components(shape)), written.at(*components(shape)[: written.rank]))

    return job


def _scopes(case: Case, derivative: tree.Derivative) -> list[Scope]:
    """The readings of the letter that is differentiated: L may by now stand for the dual function."""
    frame = case.frame
    head = names.head(names.bare(derivative.body))
    if head is None or resolve(frame.scope, head[0]):
        return [frame.scope]
    key = next(
        (k for k in (names.whole_key(head[0]), head[0].letter * names_lagrangian(head[0])) if k in frame.heads), None
    )
    if key is None and not (names_lagrangian(head[0]) and frame.named):
        return [frame.scope]
    latest = frame.heads[key].latest if key else None
    values = [frame.lagrangian] * (key is None or frame.heads[key].kind == "lagrangian") + [latest] * (
        latest is not None
    )
    spelt = (names.key(head[0]), names.whole_key(head[0]))
    return [replace(frame.scope, heads=dict.fromkeys(spelt, value)) for value in values] or [frame.scope]


def _is_of_head(case: Case, derivative: tree.Derivative) -> bool:
    head = names.head(names.bare(derivative.body))
    return head is not None and not resolve(case.frame.scope, head[0])


def _step(case: Case, scope: Scope, derivative: tree.Derivative, side: Node, strict: bool) -> Judgement:
    frame = case.frame
    try:
        ctx, (true, written) = read(frame, case.statement, _job(derivative, side), scope)
    except Unlowerable as error:
        return failure(case, side, error, is_claim=True)
    by_variable = resolve(ctx.scope, differentiated_by(scope, derivative)) in frame.variables
    of_lagrangian = frame.lagrangian in scope.heads.values() and names.head(names.bare(derivative.body)) is not None
    goal = Compare(written, "=", true)
    if written == 0 and not (by_variable and of_lagrangian and not frame.omitted):
        found = judged(case, ctx, side, goal, (Level.STATIONARY, Level.OPTIMUM))
        return found if found.passed else given(case.statement, "condition", "sets a derivative to zero", side)
    strict = strict and (by_variable or of_lagrangian or not frame.has_variables(written))  # ∇g(λ) = Ax - b
    levels = (Level.EVERYWHERE,) if strict and written != 0 else (Level.EVERYWHERE, Level.STATIONARY)
    found = replace(judged(case, ctx, side, goal, levels), written=written, correct=true)
    if written == 0 and not found.passed:
        return given(case.statement, "condition", "sets a derivative to zero", side)
    if found.code == "stationarity":
        return replace(found, message=f"a stationarity condition of {problem_on(frame)}")
    gap = difference(frame, written, true, ctx) if found.verdict == "wrong" and not case.sifting else ""
    return worded(
        found, ("gradient", "the derivative, for all values"), ("gradient-mismatch", f"not the derivative: {gap}")
    )


def judge_gradient(case: Case) -> list[Judgement] | None:
    node = case.statement.node
    if not isinstance(node, tree.Relation) or not set(node.signs) <= {*EQUALS, ":"} or None in node.sides:
        return None
    sides = [side for side in node.sides if side is not None]
    first = next((k for k, side in enumerate(sides) if isinstance(side, tree.Derivative)), None)
    if first is None:
        return None
    derivative = sides[first]
    assert isinstance(derivative, tree.Derivative)
    if case.frame.abstract and not _is_of_head(case, derivative):
        return None  # ∇f = -λ∇g is a stationarity condition, not a formula for ∇f
    scopes = _scopes(case, derivative)
    found: list[Judgement] = []
    for k, side in enumerate(sides):
        if k == first:
            continue
        between = sides[first + 1 : k] if k > first else sides[k + 1 : first]
        # Past a zero, or a colon, the chain states the stationarity condition and no longer the derivative.
        strict = all(names.number(other) != 0 for other in between) and ":" not in node.signs[first:k]
        if ":" in node.signs[first:k] and names.number(sides[-1]) != 0:
            return None
        steps = [_step(case, scope, derivative, side, strict) for scope in scopes]
        step = next((s for s in steps if s.passed), steps[0])
        found.append(step if found else replace(step, span=(sides[0].span[0], sides[max(k, first)].span[1])))
    return found
