"""The constraints of a dual problem, or the domain of a dual function, as a set."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from derive.algebra.expr import DEFINITE, AllOf, Compare, Condition, Total, free_indices, names_in
from derive.discourse.stances import is_simple
from derive.discourse.statements import Statement
from derive.elaborate.tensor import Unlowerable
from derive.notation.binding import sides_of
from derive.notation.declarations import declared_by, is_membership
from derive.problems.parts import is_conic
from derive.prove import Setting, plausible
from derive.prove.logic import conjuncts
from derive.read import tree
from derive.read.tree import Node
from derive.roles.assertion import force_of
from derive.roles.case import Case
from derive.roles.declarations import declaration_steps
from derive.roles.facts import stated_facts
from derive.roles.grounds import Grounded, ground, is_definition, relation_job, unfolded
from derive.roles.steps import Choice, Claim, Fault, NoClaim, Step, Unread, Way, Ways
from derive.roles.world import Level, World

_NEARBY = 6  # formulas in which a constraint may still be supplied
Written = Sequence[tuple[Statement, Node]]


def _read(case: Case, node: Node) -> Grounded[Condition]:
    return ground(case, [node], relation_job(node), facts=stated_facts(case))


def _nearest(world: World, goal: Condition) -> Condition | None:
    """The true constraints that are most like a wrong one."""
    dual = world.derivation.dual
    same = [c for c in dual.constraints if bool(free_indices(c)) == bool(free_indices(goal))] if dual else []
    same = [c for c in same if names_in(c) & names_in(goal) & world.multipliers]
    most = max((len(names_in(c) & names_in(goal)) - len(names_in(c) ^ names_in(goal)) / 9 for c in same), default=0)
    same = [
        c
        for c in same
        if len(names_in(c) & names_in(goal)) - len(names_in(c) ^ names_in(goal)) / 9 == most or len(names_in(goal)) < 3
    ]
    return AllOf(*same) if same else None


def _constraint_ways(case: Case, node: Node) -> Iterator[Way]:
    world, found = case.world, _read(case, node)
    goal, function = found.built, world.derivation.function
    nearest = _nearest(world, goal)

    def message() -> str:
        instead = f": it has {', '.join(map(found.show, nearest.args))}" if nearest else ""
        return f"the dual of {world.where} has no such constraint{instead}"

    words: dict[str, Any] = {
        "code": "dual-constraint",
        "message": f"a constraint of the dual of {world.where}",
        "correct": nearest,
    }
    # A bound that nothing introduces is the dual's own under another name, unless the dual has none.
    has_bound = nearest is not None and not names_in(nearest) <= world.multipliers
    is_bound = all(not (found.quantities[key].axes or key[-1].isdigit() or has_bound) for key in found.strangers)
    is_bound = is_bound and not found.ctx.opaque and not (found.strangers and world.stated.origin == "catalogue")
    is_near = is_simple(node) or (nearest is not None and names_in(nearest) == names_in(goal))
    fault = (
        Fault("extra-constraint", message, is_near=is_near)
        if is_bound and (function or world.has_variables(goal) or world.is_abstract)
        else None
    )
    if function and not world.has_variables(goal):
        dual = world.derivation.dual
        hypotheses = (*function.constraints, *world.stated.primal.facts)
        yield found.way(goal, fault=fault, hypotheses=hypotheses, **words)
        if dual:
            yield found.way(goal, hypotheses=dual.constraints, **words)
        # An equality in place of the dual's one inequality on a sum, as in the ν-SVM: the optimum stays.
        for sum_bound in (c for c in (dual.constraints if dual else ()) if getattr(c, "sign", "") in ("<=", ">=")):
            if isinstance(goal, Compare) and goal.sign == "=" and sum_bound.has(Total) and not free_indices(sum_bound):
                active = (Choice("silence", "the inequality that it tightens is active"),)
                yield found.way(
                    goal, hypotheses=[Compare(sum_bound.left, "=", sum_bound.right)], choices=active, **words
                )
    else:
        yield found.way(goal, Level.STATIONARY, fault, **words)
    if world.problem.quantities and any(q.axes for q in world.problem.quantities):
        yield found.way(goal, Level.OPTIMUM, **words)  # idle at the optimum


def _supplied_nearby(case: Case, last: Statement, before: int) -> list[Condition]:
    """Conditions on the multipliers alone in the sentences around a problem."""
    found: list[Condition] = []
    starts = {sketch.statement.number for sketch in case.notes.sketches} - {case.statement.number}
    above = case.notes.flow.before(case.statement, before)
    for statement in (*above, *case.notes.flow.after(last, _NEARBY)):
        if statement.number > last.number and (statement.number in starts or statement.paragraph > last.paragraph + 2):
            break
        node, there = statement.node, case.at(statement)
        is_plain = isinstance(node, tree.Relation) and not {"<", ">"} & set(node.signs) and not there.strangers_in(node)
        if is_plain and there.known_in(node) & case.world.named and there.stance.mood not in ("supposed", "denied"):
            with suppress(Unlowerable):
                parts = conjuncts(_read(there, node).built)
                found += [c for c in parts if names_in(c) <= case.world.quantities.keys() - case.world.variables]
    # A value that is found for a multiplier afterwards would make up for any constraint.
    setting = Setting(tuple(case.world.quantities.values()), case.world.hypotheses(Level.STATIONARY))
    return [condition for condition in found if plausible(condition, setting)]


def _completeness(case: Case, written: Written, last: Statement | None, kind: str) -> Iterator[Way]:
    """Signs belong to a dual problem. The dual function's domain, which has no `last`, is stated without them."""
    world = case.world
    derivation, found = world.derivation, [_read(case.at(statement), node) for statement, node in written]
    if any(one.ctx.opaque or any(one.quantities[key].axes for key in one.strangers) for one in found):
        raise Unlowerable("its constraints hold arrays that nothing introduces")
    conditions = [part for one in found for part in conjuncts(one.built)] + [f for one in found[:1] for f in one.facts]
    quantities = {key: quantity for one in found for key, quantity in one.quantities.items()} or world.quantities
    has = set().union(*map(names_in, conditions))
    dual = derivation.function if has & {e.entry.name for e in derivation.eliminated} else derivation.dual
    if world.stated.origin == "implied":
        return
    if kind == "lagrangian":
        wanted = [
            c
            for c in (*derivation.kkt.dual, *derivation.kkt.stationarity)
            if names_in(c) & world.multipliers <= world.named
        ]
    elif dual is None or kind == "tied":
        wanted = [c for c in derivation.kkt.dual if names_in(c) & world.multipliers <= world.named]
    elif not set(dual.multipliers) & set().union(*map(names_in, dual.constraints)) <= world.named:
        return
    else:
        # An open domain is the objective's own: where it ends, the objective is undefined.
        wanted = [c for c in dual.constraints if getattr(c, "sign", "") not in ("<", ">", "!=") and not c.has(DEFINITE)]
    signs = [c for c in derivation.kkt.dual if names_in(c) & world.multipliers <= world.named]
    has_list = any(statement is not case.statement for statement, _ in written)

    def way(more: Sequence[Condition], fault: Fault | None = None, kind: str = "") -> Way:
        sequents = tuple(unfolded(goal, [*conditions, *more], quantities, {}) for goal in wanted)
        choices = (Choice(kind, "the conditions nearby count among its constraints"),) * bool(kind)
        return Way(
            sequents,
            "dual-constraint",
            "it has every constraint of the dual",
            choices=choices,
            fault=fault,
            show=world.show,
        )

    fault = Fault("missing-constraint", lambda: f"the dual of {world.where} also needs", is_near=True)
    yield way(signs * (last is None), fault)
    if last is not None:
        # A problem with no "subject to" at all relies on the conditions that were derived just above it.
        is_final = (
            written and not has_list and "dual" in case.statement.features and len(sides_of(case.statement.node)) == 1
        )
        yield way(
            [*_supplied_nearby(case, last, 0 if has_list else 4 * _NEARBY), *signs * (not has_list)],
            fault,
            "excuse" if is_final else "usual",
        )


def domain_steps(case: Case, relations: Written, whole: Node, last: Statement | None, kind: str = "dual") -> list[Step]:
    """Each written constraint, then the set. `last` ends a dual problem.

    Its objective is of the kind "dual", "lagrangian" (Wolfe's dual), or "tied": the name of the Lagrangian's minimum.
    """
    steps: list[Step] = []
    written = []
    for statement, node in relations:
        there = case.at(statement)
        if isinstance(node, tree.Unreadable):
            return [*steps, Unread(statement, node, "unreadable", f"could not be read: {node.reason}")]
        is_space = is_membership(node) and not is_conic(case.notes, node)
        is_bound = not is_space or any(d.low or d.definite == "semi" for d in declared_by(node))
        declared = declaration_steps(there, node) if is_space else []
        steps += [replace(step, is_quiet=is_bound) for step in declared]
        if node is statement.node and is_definition(there, statement):
            steps.append(NoClaim(statement, node, "definition", "a definition"))
        elif not there.known_in(node) & (case.world.named | case.world.variables):
            steps += [NoClaim(statement, node, "condition", "says nothing of the multipliers")] * (not declared)
        elif is_bound:
            written.append((statement, node))
            ways = Ways(_constraint_ways(there, node))
            steps.append(
                Claim(statement, node, force_of(case, "anchored"), ways, has_sure_shapes=case.world.is_confirmed)
            )
    force = force_of(case, "anchored" if "dual" in case.statement.features or last is None else "passing")
    ways, unknown = Ways(_completeness(case, written, last, kind)), NoClaim(case.statement, whole, "condition", "")
    said = case.statement.features
    is_final = case.statement.stands_out and case.world.is_confirmed and "called dual" in said and kind == "dual"
    return [
        *steps,
        Claim(
            case.statement, whole, force if written or is_final else "passing", ways, unknown, until=last, is_quiet=True
        ),
    ]
