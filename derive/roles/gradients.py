"""Chains that start from a derivative: of the Lagrangian, or of any function that the notes display."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from derive.algebra.expr import Compare, Inverse, Inverted, free_indices, names_in
from derive.algebra.normal import vanishes
from derive.elaborate.tensor import Unlowerable
from derive.notation import names
from derive.problems.facts import is_open_to_assumption
from derive.read import tree
from derive.read.tree import Name, Node
from derive.roles.case import Case
from derive.roles.facts import stated_facts
from derive.roles.grounds import Grounded, ground, pair_job, premises_of
from derive.roles.identities import charitably, from_lines_above
from derive.roles.steps import Choice, Fault, Way
from derive.roles.wording import departure
from derive.roles.world import Level


def is_derivative(case: Case, node: Node) -> bool:
    """∂L/∂w, ∇f(x), or g'(λ) for a function g that the notes define."""
    node = names.bare(node)
    called = [name for name, _ in names.calls(node)[:1] if len(getattr(node, "factors", ())) == 2]
    if called and called[0] is tree.children(node)[0] and "prime" in called[0].marks:
        plain = replace(called[0], marks=tuple(mark for mark in called[0].marks if mark != "prime"))
        return bool(case.notes.definitions.of(names.key(plain), 1, case.statement))
    if not isinstance(node, tree.Derivative):
        return False
    inner = names.head(names.bare(node.body))
    # ∇f = -λ∇g is a stationarity condition, and no formula for ∇f.
    return not (inner and case.world.is_abstract and case.known_in(inner[0]))


def is_of_lagrangian(case: Case, node: Node) -> bool:
    inner = names.bare(node)
    head = names.head(names.bare(inner.body)) if isinstance(inner, tree.Derivative) else None
    return head is not None and names.whole_key(head[0]) in case.scope.heads


def _symmetric(found: Grounded[Any]) -> dict[str, Any]:
    case = found.case
    opened = (found.quantities[key] for key in sorted(found.strangers))
    square = (q for q in opened if len(q.axes) == 2 and q.axes[0] == q.axes[1])
    return {
        q.name: replace(q, symmetric=True) for q in square if is_open_to_assumption(q.name, case.notes, case.statement)
    }


def _is_second(derivative: Node) -> bool:
    inner = names.bare(derivative)
    return isinstance(inner, tree.Derivative) and isinstance(inner.body, tree.Derivative)


def _mismatch(found: Grounded[Any]) -> str:
    true, written = found.built
    return f"not the derivative: {departure(found, written, true)}"


def gradient_ways(case: Case, derivative: Node, side: Node) -> Iterator[Way]:
    world, scopes = case.world, [case.scope]
    if is_of_lagrangian(case, derivative):
        scopes.append(replace(case.scope, heads={}))  # L may by now stand for the dual function
    for scope in scopes:
        premises = premises_of(case) if scope is case.scope else ()
        try:
            found = ground(case, [derivative, side], pair_job(derivative, side), premises, stated_facts(case), scope)
        except Unlowerable:
            if scope is case.scope:
                raise
            return
        true, written = found.built
        goal = Compare(written, "=", true)
        fault: Fault | None = Fault("gradient-mismatch", partial(_mismatch, found))
        unexplained = (found.strangers - _in_function(found)) | set(found.ctx.opaque)
        if unexplained & names_in(written) - names_in(true) or scope is not case.scope:
            fault = None  # it may hold a name for something that was not read
        if not is_of_lagrangian(case, derivative) and vanishes(true, found.quantities):
            fault = None  # nobody differentiates a constant, so some dependence was not read
        details: dict[str, Any] = {"code": "gradient", "message": "the derivative, for all values"}
        details |= {"written": written, "correct": true}
        details |= {"rests_on": tuple(d.statement for d in found.ctx.definitions)} if scope is not case.scope else {}
        yield found.way(goal, Level.EVERYWHERE, fault, **details)
        quantities, choices = charitably(found, goal)
        if matrices := _symmetric(found):
            quantities |= matrices
            # In a quadratic form or an inverse, symmetry goes without saying. Elsewhere a transpose may be lost.
            is_usual = len(free_indices(goal)) < 2 or goal.has(Inverse, Inverted) or _is_second(derivative)
            choices += (Choice("silence" if is_usual else "excuse", f"{', '.join(matrices)} is symmetric"),)
        if quantities:
            yield found.way(goal, Level.EVERYWHERE, fault, quantities=quantities, choices=choices, **details)
        # At the minimiser the Lagrangian and the dual function have the same slope in a multiplier.
        by = getattr(names.bare(derivative), "by", None)
        if is_of_lagrangian(case, derivative):
            is_of_other = bool(by and case.known_in(by) & world.named) and not world.has_variables(written)
        else:
            is_of_other = bool(world.named) and world.has_variables(written)
        if is_of_other and names_in(written):
            yield found.way(goal, Level.STATIONARY, **details)
    if not is_of_lagrangian(case, derivative):
        yield from from_lines_above(case, tree.Relation((derivative, side), ("=",)), case.scope, is_decisive=False)


def _in_function(found: Grounded[Any]) -> set[str]:
    bodies = [definition.body for definition in found.ctx.definitions]
    bodies += [part.body for part in tree.walk(found.case.statement.node) if isinstance(part, tree.Derivative)]
    return {
        key
        for body in bodies
        for name in names.symbols(body)
        if isinstance(name, Name)
        for key in (names.key(name), names.key(names.stem(name)))
    }
