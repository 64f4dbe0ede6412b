"""A relation between a problem's unknowns: a consequence of stationarity, a KKT condition, or the optimum."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.algebra.expr import AllOf, Compare, Condition, Entry, Implies, Total, free_indices, names_in
from derive.algebra.normal import vanishes
from derive.discourse.stances import is_simple
from derive.discourse.statements import Statement
from derive.elaborate.scope import Scope
from derive.elaborate.symbols import NEW_POINT, resolve
from derive.elaborate.tensor import Unlowerable
from derive.elaborate.unfold import has_positions
from derive.notation import names
from derive.notation.binding import is_equation, sides_of
from derive.read.tree import Node
from derive.roles import habits
from derive.roles.case import Case
from derive.roles.facts import stated_facts
from derive.roles.grounds import Grounded, ground, premises_of, relation_job
from derive.roles.identities import from_lines_above, rounded
from derive.roles.optima import as_one_optimum, at_known_optimum, is_degenerate
from derive.roles.steps import Choice, Fault, Way
from derive.roles.world import Level

NO_FEATURE_MAP = "the problem passes its samples through a feature map, and this does not"


def lacks_feature_map(found: Grounded[object]) -> bool:
    return found.case.world.stated.primal.mapped and "raw" in found.ctx.traits and "mapped" not in found.ctx.traits


def _two_points(case: Case, node: Node) -> frozenset[str]:
    """The unknowns that stand both with and without a star."""
    written = [(resolve(case.scope, name), names.is_marked(name), name) for name in names.symbols(node)]
    starred = {
        key for key, marked, name in written if key and marked and resolve(case.scope, replace(name, marks=())) == key
    }
    return frozenset(key for key, marked, _ in written if key in starred and not marked and key)


def _weighs_own_sample(case: Case, claim: Condition) -> bool:
    """Like complementary slackness, which is said of every sample, support vector or not."""
    if isinstance(claim, Compare) and isinstance(claim.left, Entry) and not claim.left.indices:
        return False
    free = set(free_indices(claim))
    outside = claim.xreplace(dict.fromkeys(claim.atoms(Total), Entry("#sum")))
    return any(entry.name in case.world.multipliers and free & set(entry.indices) for entry in outside.atoms(Entry))


def _unsaid(found: Grounded[Condition], fault: Fault | None) -> Iterator[Way]:
    """An assumption may fill a silence, and never goes past what the passage says of the sample."""
    case, claim = found.case, found.built
    world, said = case.world, case.statement.features
    unknowns = world.variables | world.multipliers
    is_supposed = any(case.notes.stance(premise).mood == "supposed" for premise in case.stance.premises)
    is_case = [p for p in found.premises if names_in(p) & unknowns and (is_supposed or getattr(p, "sign", "") != ">=")]
    is_at_bound = any(getattr(p, "sign", "") == "=" and names_in(p) & world.multipliers for p in is_case)
    of_support, on_margin = "support vector" in said, "on the margin" in said and not is_at_bound
    of_all = "all samples" in said or any(
        span.within is None for span in case.statement.ranges[: case.statement.range_follows]
    )
    if not isinstance(claim, Compare) or (claim.sign != "=" and not (of_support or on_margin)):
        return
    own = (entry for entry in claim.atoms(Entry) if entry.name in unknowns)
    of_all = of_all or (not claim.has(Total) and all(entry.indices for entry in own))  # as slackness is
    if (is_case and not on_margin) or (of_all and not (of_support or on_margin)) or _weighs_own_sample(case, claim):
        earlier = (s for s in case.notes.flow.before(case.statement, 6) if s.paragraph == case.statement.paragraph)
        may_linger = any(
            getattr(premise.node, "signs", ()) == (">",) and case.known_in(premise.node) & world.named
            for other in earlier
            for premise in set(case.notes.stance(other).premises) - set(case.stance.premises)
        )
        kind = "excuse" if may_linger and all(getattr(p, "sign", "") == "<" for p in is_case) else "other premise"
        other = (Choice(kind, "it were said of the support vectors inside their bounds"),)
        bare = replace(found, premises=())
        yield from (
            bare.way(claim, Level.OPTIMUM, None, more, choices=other) for more, _ in habits.unsaid(world, claim, True)
        )
        return
    # Inside the bounds every slack is zero, which would excuse any sign in a formula for it.
    of_slack = isinstance(claim.left, Entry) and bool(claim.left.indices)
    inside_bounds = on_margin or not (of_slack or (of_support and "all" in said))
    for more, is_plain in habits.unsaid(world, claim, inside_bounds):
        choice = Choice("usual" if of_support or on_margin else "silence", "it is said of support vectors")
        yield found.way(claim, Level.OPTIMUM, fault if is_plain else None, more, choices=(choice,))


def _levels(found: Grounded[Condition], is_starred: bool) -> list[Level]:
    case, claim = found.case, found.built
    world, said = case.world, case.statement.features
    has_multiplier = bool(names_in(claim) & world.multipliers)
    compares = any(part.sign != "=" for part in claim.atoms(Compare)) and not free_indices(claim)
    levels = [Level.STATIONARY] * has_multiplier
    if compares and not is_starred and "optimal" not in said and ("feasible" in said or "weak" in said):
        return [*levels, Level.FEASIBLE]
    # A case that the notes go on to reject still has its consequences.
    is_tentative = any(not free_indices(p) for p in found.premises) and not is_starred and "optimal" not in said
    return [*levels, *[Level.EQUATIONS] * is_tentative, Level.OPTIMUM]


def _in_world(found: Grounded[Condition], node: Node) -> Iterator[Way]:
    case, claim = found.case, found.built
    world = case.world
    is_starred = "optimum" in found.ctx.traits

    def message(level: Level) -> str:
        premises = ", ".join(map(found.show, found.premises))
        place = "a feasible point" if level is Level.FEASIBLE else "an optimum" if is_convex else "a KKT point"
        return f"false at {place} of {world.where}{premises and ' where '}{premises}"

    is_convex = world.derivation.strength.kind != "weak" or world.is_abstract
    is_decisive = not (found.ctx.extra.keys() - {NEW_POINT} or found.strangers) and _is_comparable(found)

    def fault_at(level: Level) -> Fault | None:
        return Fault("false-claim", lambda: message(level)) if is_decisive else None

    if is_degenerate(world.stated):
        raise Unlowerable(f"{world.where}, as it was read, has an optimum only for special data")
    levels = _levels(found, is_starred)
    if world.stated.origin == "implied" and not (
        names_in(AllOf(claim, *found.premises)) & world.multipliers or habits.labels_of(world)
    ):
        if is_starred or "optimal" in case.statement.features:
            raise Unlowerable("it speaks of the optimum, and no primal problem was read")
        levels = [Level.EQUATIONS]
    for level in levels:
        fault = fault_at(level) if level is not Level.STATIONARY else None
        if level is Level.OPTIMUM and not is_convex:
            yield from at_known_optimum(found, fault, is_starred or "optimal" in case.statement.features)
            continue
        yield found.way(claim, level, fault)
        if world.omitted and level is not Level.FEASIBLE:
            inactive = (Choice("silence", "the constraints left out of the Lagrangian are inactive"),)
            yield found.way(
                claim, level, None, hypotheses=(*world.hypotheses(level), *world.interior), choices=inactive
            )
    if levels[-1] is Level.OPTIMUM and is_convex:
        yield from as_one_optimum(found, fault_at(Level.OPTIMUM))
        yield from _unsaid(found, fault_at(Level.OPTIMUM))
    if (near := rounded(node, claim)) is not None:
        yield found.way(near, Level.OPTIMUM, message="the rounded value at the optimum")


def _is_comparable(found: Grounded[Condition]) -> bool:
    """Terms that have no rule refute nothing, unless both sides hold the same ones."""
    claim, opaque = found.built, set(found.ctx.opaque)
    if not opaque:
        return True
    return isinstance(claim, Compare) and names_in(claim.left) & opaque == names_in(claim.right) & opaque


def relation_ways(case: Case, node: Node, scope: Scope | None = None) -> Iterator[Way]:
    """From the widest ground to the narrowest."""
    world, scope = case.world, scope or case.scope
    premises, twice = premises_of(case), _two_points(case, node)
    if twice and not is_equation(node):
        raise Unlowerable("it compares the optimum with another point")

    def read(facts: Sequence[Statement] = (), traits: Sequence[str] = ()) -> Grounded[Condition]:
        return ground(case, [node], relation_job(node, traits), premises, facts, scope)

    found = read()
    claim = found.built
    if names_in(claim) & world.multipliers and lacks_feature_map(found):
        raise Unlowerable(NO_FEATURE_MAP)
    if twice and isinstance(claim, Compare) and vanishes(claim.left - claim.right, found.quantities):
        raise Unlowerable("it compares the optimum with another point")
    if not found.premises:
        yield found.way(claim)
    facts = stated_facts(case)
    if case.stance.converse and found.premises and names_in(AllOf(claim, *found.premises)) & world.multipliers:
        yield from _both_ways(found)
        return
    has_data = any(quantity.role == "data" for quantity in world.problem.quantities)
    is_value = is_simple(node) and is_equation(node) and names.number(sides_of(node)[-1]) is not None
    is_numeric = has_positions(claim) and names_in(claim) <= world.variables | world.multipliers
    is_example = (is_value and not premises) or is_numeric
    particular = (Choice("unread", "it may be said of particular data"),) * (is_example and has_data)
    for way in _in_world(found, node):
        yield replace(way, fault=None) if facts else replace(way, doubts=particular)
    if "sets" in found.ctx.traits and habits.has_slack(world):
        yield from _in_world(read(traits=[habits.FREE_SETS]), node)
    if facts:
        yield from _in_world(read(facts), node)
    yield from from_lines_above(case, node, scope, is_decisive=False)


def _both_ways(found: Grounded[Condition]) -> Iterator[Way]:
    world = found.case.world
    forward = found.way(found.built, Level.OPTIMUM)
    backward = replace(found, premises=()).sequent(
        Implies(found.built, AllOf(*found.premises)), world.hypotheses(Level.OPTIMUM)
    )
    fault = Fault("false-claim", lambda: f"no equivalence: one direction fails at an optimum of {world.where}")
    yield replace(forward, sequents=(*forward.sequents, backward), fault=fault)
