"""Chains that state the Lagrangian, the dual function or an optimal value."""

from collections.abc import Iterator
from dataclasses import replace

from derive.algebra.expr import Compare
from derive.discourse.sketches import Sketch
from derive.elaborate.conditions import case_conditions
from derive.elaborate.scope import Head
from derive.elaborate.tensor import Unlowerable
from derive.notation import names
from derive.notation.binding import EQUALS, sense_of, unwrapped
from derive.prove import plausible
from derive.read import tree
from derive.read.tree import Node
from derive.roles import theorems
from derive.roles.assertion import force_of
from derive.roles.case import Case
from derive.roles.chains import Chain
from derive.roles.duals import domain_steps
from derive.roles.objectives import Latitude, read_value, value_ways
from derive.roles.relations import relation_ways
from derive.roles.sides import VALUES, Side, infinity_sign, listed_under, runs_over, side_of, wrapped_kind
from derive.roles.steps import Choice, Claim, Fault, Malformed, NoClaim, Step, Unread, Way, Ways


def is_value_chain(case: Case, sides: list[Side]) -> bool:
    if any(side.kind in VALUES and not side.is_formula for side in sides):
        return True
    if any(
        side.wrappers and side.is_formula and side.kind != "objective" and wrapped_kind(case, side) for side in sides
    ):
        return True
    statement = case.statement
    if case.has_new_point(statement.node):
        return False
    is_called_so = "lagrangian" in statement.features or "dual" in statement.features
    formulas = [side for side in sides if side.is_formula and side.kind != "objective"]
    is_named = (sides[0].kind == "name" and not any(map(names.indices, names.symbols(sides[0].core)[:1]))) or len(
        sides
    ) == 1
    if "substituted" in statement.features and len(formulas) == len(sides) > 1:
        is_called_so = is_named = all(
            isinstance(s.core, tree.Terms) and case.reached_by(s.core) >= case.world.named for s in sides
        )
    is_sum = any(isinstance(names.bare(side.core), tree.Terms) for side in formulas)
    return is_called_so and is_named and is_sum and statement.stands_out and case.stance.mood != "stipulated"


def _sign_from(case: Case, sense: str) -> int:
    """A dual that is optimised in the primal's own sense is the negated one."""
    return -1 if sense == ("min" if case.world.sign > 0 else "max") else 1


def _is_minimised_nearby(case: Case, sides: list[Side]) -> bool:
    """Whether the name of this function is optimised in the primal's own sense, as a negated dual is."""
    heads = {names.key(head[0]) for side in sides if not side.is_formula and (head := names.head(side.core))}
    near = (s for s in case.notes.sketches if abs(s.statement.number - case.statement.number) < 40)
    is_tied = any(side.wrappers for side in sides)
    return not is_tied and any(_sign_from(case, s.sense) < 0 and heads & names.keys(s.statement.node) for s in near)


def _wrong_sense(case: Case, side: Side, is_problem: bool) -> Malformed | None:
    """A maximum of the Lagrangian over the variables, or a minimum of a function that the notes have tied to it."""
    for big in side.wrappers if side.kind in ("lagrangian", "supremum") or not side.is_formula else ():
        over = runs_over(case, big)
        wanted = "min" if (over == "variables") == (case.world.sign > 0) else "max"
        is_fixed = over == "variables" or len(side.wrappers) > 1 or not side.is_formula
        if (
            over
            and sense_of(big) != wanted
            and is_fixed
            and not (is_problem and side.is_formula and len(side.wrappers) == 1)
        ):
            what = "the Lagrangian" if side.kind == "lagrangian" else "this function"
            message = f"{what} is to be {wanted}imised over the {over}, not {sense_of(big)}imised"
            return Malformed(case.statement, side.node, "wrong-sense", message)
    return None


def _is_lagrangian(case: Case, side: Side) -> bool:
    ways = Ways(value_ways(case, side.core, Latitude(substituted=True)))
    return any(all(plausible(*sequent) for sequent in way.sequents) for way in ways)


def _latitude(case: Case, sides: list[Side], k: int, sketch: Sketch | None, is_first: bool) -> Latitude:
    side, statement = sides[k], case.statement
    named = {other.kind for other in sides if not other.is_formula}
    outer = next(
        (s.wrappers[0] for s in (side, *sides[:k]) if s.wrappers and runs_over(case, s.wrappers[0]) == "multipliers"),
        None,
    )
    is_problem = sketch is not None or outer is not None
    sense = sense_of(outer) if outer else sketch.sense if sketch else ""
    is_minimised = any(runs_over(case, big) == "variables" for other in sides[:k] for big in other.wrappers)
    is_at_minimiser = any(map(names.is_marked, names.symbols(statement.node)))
    is_wolfe = is_problem and len(side.wrappers) < 2 and not (sketch and not sketch.constraints and sketch.by_words)
    is_late = ("dual" in named or is_minimised) and not any(runs_over(case, b) == "variables" for b in side.wrappers)
    is_tied = bool(named & theorems.OPTIMAL)
    return Latitude(
        substituted=is_late or is_at_minimiser or is_wolfe or "substituted" in statement.features,
        is_first=is_first,
        optimal=side.is_starred or (is_tied and not side.wrappers),
        sign=_sign_from(case, sense) if len(side.wrappers) < 2 and side.kind == "dual" else 1,
        either_sign=(sketch is not None and not sense) or (not is_problem and _is_minimised_nearby(case, sides)),
        is_problem=is_problem and not is_tied,
    )


def _formula_ways(case: Case, side: Side, latitude: Latitude) -> Iterator[Way]:
    conditions = theorems.ranges_of(case, side) if len(side.wrappers) > 1 or not latitude.is_problem else ([], [])
    for way in value_ways(case, side.core, latitude):
        yield replace(way, sequents=(*way.sequents, *conditions[0]), assuming=(*way.assuming, *conditions[1]))


def _is_one_block(case: Case, side: Side, sides: list[Side]) -> bool:
    """An extremum in some of the unknowns, of just their terms: the Lagrangian is being optimised piece by piece."""
    world = case.world
    if len(side.wrappers) != 1 or any(other.kind in VALUES and not other.is_formula for other in sides):
        return False
    listed, held = listed_under(case, side.wrappers[0]), case.reached_by(side.core)
    terms = getattr(names.bare(side.core), "terms", (side.core,))
    only_theirs = all(case.reached_by(term) & listed for term in terms)
    if runs_over(case, side.wrappers[0]) == "multipliers":
        return only_theirs and bool(held & world.variables) and len(sides) > 1
    return held & world.variables == listed and (listed != world.variables or only_theirs)


def _supremum_ways(case: Case, cases: tree.Cases, finite: Node) -> Iterator[Way]:
    """The supremum of the Lagrangian over the multipliers: the objective where feasible, else infinite."""
    world = case.world
    found = read_value(case, unwrapped(finite)[1])
    items = cases.conditions[cases.values.index(finite)]
    relations = case_conditions(items) or [] if any(isinstance(item, tree.Relation) for item in items) else []
    written, feasible = theorems.read_conditions(case, relations), [c.relation for c in world.constraints]
    sequents = [found.sequent(Compare(found.built, "=", world.sign * world.stated.objective))]
    sequents += [theorems.entails(written, feasible, written.built)] * bool(relations)
    fault = Fault("false-claim", lambda: "the supremum is the objective, in the case in which the constraints hold")
    message = "the supremum over the multipliers is the objective where the constraints hold, and infinite elsewhere"
    way = Way(
        tuple(sequents), "theorem", message, ("the finite case is the feasible one",) * (not relations), world.assuming
    )
    converse = [theorems.entails(written, written.built, feasible)] * bool(relations)
    yield replace(way, sequents=(*way.sequents, *converse))
    if relations:
        yield replace(
            way, choices=(*way.choices, Choice("excuse", "its condition names only some constraints")), fault=fault
        )
    else:
        yield replace(way, fault=fault)


def _cases(case: Case, side: Side, kind: str, force: str) -> list[Step]:
    cases, statement = side.core, case.statement
    assert isinstance(cases, tree.Cases)
    finite = [value for value in cases.values if not infinity_sign(value)]
    if len(finite) != 1 or kind not in ("supremum", "dual", "primal value"):
        return [Unread(statement, side.node, "undecided", "a piecewise value of a kind that is not known")]
    unbounded = case.world.sign * (-1 if kind == "dual" else 1)
    if any(infinity_sign(value) == -unbounded for value in cases.values):
        return [Malformed(statement, side.node, "wrong-sense", "the infinite value has the wrong sign")]
    if kind != "dual":
        return [Claim(statement, side.node, force, Ways(_supremum_ways(case, cases, finite[0])))]
    steps: list[Step] = [
        Claim(statement, finite[0], force, Ways(value_ways(case, finite[0], Latitude(substituted=True))))
    ]
    try:
        relations = case_conditions(cases.conditions[cases.values.index(finite[0])]) or []
    except Unlowerable as error:
        return [*steps, Unread(statement, side.node, "undecided", f"not checked: {error}")]
    return steps + (domain_steps(case, [(statement, node) for node in relations], side.node, None) if relations else [])


def _optimum_ways(case: Case, left: Side, sign: str, right: Side) -> Iterator[Way]:
    """p* = 6, or L(x*, λ*) = f(x*): a relation like any other, once the optimal values stand for the objective."""
    world, heads, said = case.world, dict(case.scope.heads), case.statement.features
    assuming: tuple[str, ...] = ()
    for side in (left, right):
        head, kind = names.head(side.core), wrapped_kind(case, side)
        if side.wrappers and kind not in theorems.OPTIMAL:
            raise Unlowerable("it was not matched to a value of the problem")
        if kind == "dual value":
            assuming = theorems.strong_duality(case)
        if kind in theorems.OPTIMAL and head and not side.is_formula:
            heads[names.whole_key(head[0])] = Head(
                world.stated.sign * world.stated.objective
                if kind == "primal value"
                else world.sign * world.stated.objective
            )
    if (
        ("all" in said or ("lagrangian" in said and "optimal" not in said and "result" not in said))
        and not any(map(names.is_marked, names.symbols(left.core)))
        and left.kind == "lagrangian"
    ):
        raise Unlowerable("no theorem makes these two values equal at all points")
    scope = replace(case.scope, heads=heads)
    objectives = [s for side in (left, right) if side.wrappers for s in theorems.as_way(case, "", [side]).sequents]
    for way in relation_ways(case, tree.Relation((left.core, right.core), (sign,)), scope):
        if way.code != "identity" or not any(side.wrappers for side in (left, right)):
            way = replace(way, code="theorem", message="strong duality") if assuming and way.code == "identity" else way
            yield replace(way, sequents=(*way.sequents, *objectives), assuming=(*way.assuming, *assuming))


def _link(case: Case, left: Side, sign: str, right: Side, force: str) -> list[Step]:
    """What the sign between two sides claims, beyond what each side claims alone."""
    statement = case.statement
    kinds = wrapped_kind(case, left), wrapped_kind(case, right)
    is_equal = sign in EQUALS

    def claim(ways: Iterator[Way]) -> list[Step]:
        return [Claim(statement, right.node, force, Ways(ways))]

    if isinstance(right.core, tree.Cases):
        return _cases(case, right, kinds[0], force)
    if infinity := infinity_sign(right.core):
        return claim(theorems.unbounded_ways(case, left, infinity))
    if is_equal and "name" in (left.kind, right.kind):
        other = right if left.kind == "name" else left
        if other.is_formula or wrapped_kind(case, other) not in VALUES or not other.wrappers:
            return []
        return claim(_extremum_ways(case, other))
    compared = [side for side in (left, right) if side.is_formula and side.kind != "objective"]
    is_plain = [side for side in (left, right) if not side.wrappers and (side.is_formula or not side.kind)]
    if is_equal and compared and set(kinds) <= {"lagrangian", "dual"}:
        return []
    if (
        is_equal
        and compared
        and (kinds[0] == kinds[1] or {*kinds} == {"supremum", "dual value"})
        and left.wrappers
        and right.wrappers
    ):
        return []
    if is_equal and is_plain and set(kinds) & theorems.OPTIMAL and not (left.wrappers and right.wrappers):
        return claim(_optimum_ways(case, left, sign, right))
    if kinds == ("lagrangian", "lagrangian") and not is_equal:
        return claim(theorems.saddle_ways(case, left, sign, right))
    if all(kinds) and "name" not in kinds and not (is_equal and set(kinds) <= {"lagrangian", "objective"}):
        return claim(theorems.theorem_ways(case, left, sign, right))
    if case.stance.mood in ("supposed", "stipulated") or (names.number(right.core) is not None and not is_equal):
        return [NoClaim(statement, right.node, "condition", "a condition on a value")]
    return [Claim(statement, right.node, force_of(case), Ways(_optimum_ways(case, left, sign, right)))]


def _extremum_ways(case: Case, side: Side) -> Iterator[Way]:
    kind = wrapped_kind(case, side)
    yield theorems.as_way(case, f"the {kind}{' function' * (kind == 'dual')} of {case.world.where}", [side])


def value_steps(case: Case, chain: Chain, sketch: Sketch | None = None, is_first: bool = False) -> list[Step] | None:
    """None where the statement is no such chain. `sketch` is the dual problem that it opens, if it opens one."""
    statement = case.statement
    sides = [side_of(case, node) for node in chain.sides]
    # In α* = argmax g(α), what stands before the argmax is no value.
    start = next((k for k, side in enumerate(sides) if side.wrappers and "arg" in side.wrappers[0].operator), 0)
    if not (sketch or is_first or is_value_chain(case, sides[start:])):
        return None
    force, steps = force_of(case, "anchored"), list[Step]()
    for k in range(max(start, chain.first), len(sides)):
        side, own = sides[k], list[Step]()
        is_equal = all(sign in EQUALS for sign in chain.signs[max(0, k - 1) : k + 1][:1])
        is_tied = not is_first and any(
            wrapped_kind(case, other) in theorems.OPTIMAL
            for other in sides[max(0, k - 1) : k + 2]
            if not other.is_formula
        )
        if (
            sketch
            and names.head(side.core)
            and side.kind in ("dual", "name")
            and len(sides) == 1
            and not side.is_formula
        ):
            side = spelt_out(case, side)
        if sketch and side.wrappers and not side.kind and names.symbols(side.core) and not names.head(side.core):
            side = replace(side, kind="dual", is_formula=True)  # it has lost its multipliers
        wrong = _wrong_sense(case, side, sketch is not None)
        if wrong and side.is_formula and not is_first and not _is_lagrangian(case, side):
            return None  # some other extremum, such as a conjugate
        if wrong:
            own = [replace(wrong, until=sketch.constraints[-1] if sketch and sketch.constraints else None)]
        elif (
            side.is_formula
            and side.kind != "objective"
            and _is_one_block(case, side, sides)
            and not (sketch and sketch.constraints)
        ):
            return (
                None
                if len(sides) > 1
                else [Unread(statement, statement.node, "undecided", "it optimises only a part of the Lagrangian")]
            )
        elif side.is_formula and side.kind != "objective" and (side.wrappers or not is_tied or not is_equal):
            first = is_first and not any(other.is_formula and other.kind != "objective" for other in sides[:k])
            ways = Ways(_formula_ways(case, side, _latitude(case, sides, k, sketch, first)))
            is_sure = case.world.is_confirmed or is_first
            own = [
                Claim(
                    statement,
                    side.node,
                    "denied" if not is_equal else "founding" if first and force == "anchored" else force,
                    ways,
                    has_sure_shapes=is_sure,
                )
            ]
        names_it = (
            is_first and k == 1 and bool(sides[0].wrappers) and not sides[0].is_formula and not side.wrappers
        )  # max min L = ...
        if k > start and not names_it and not any(isinstance(step, Malformed) for step in own):
            own += _link(case, sides[k - 1], chain.signs[k - 1], side, force)
        if own and not steps and k > chain.first and not own[0].until and own[0].node is side.node:
            own[0] = replace(own[0], span=(sides[chain.first].node.span[0], side.node.span[1]))
        steps += own
    if not steps and sides[-1].wrappers and wrapped_kind(case, sides[-1]) in VALUES:
        return [Claim(statement, statement.node, force, Ways(_extremum_ways(case, sides[-1])))]
    return steps or [NoClaim(statement, statement.node, "mention", "only mentions a function")]


def spelt_out(case: Case, side: Side) -> Side:
    """In max W(α), the formula that defines W is what is optimised, unless W is tied to the Lagrangian."""
    head = names.head(side.core)
    defined = case.notes.definitions.named(names.key(head[0]), case.statement)[:3] if head else []
    is_tied = any(unwrapped(node)[0] for d in defined for node in getattr(d.statement.node, "sides", ())[1:] if node)
    return replace(side, kind="dual", is_formula=True) if defined and not is_tied else side
