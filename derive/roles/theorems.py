"""The theorems of duality, as axioms. Their side conditions are sequents like any other."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from sympy import S

from derive.algebra.expr import AllOf, AnyOf, Compare, Condition, Opaque, names_in
from derive.duality.convexity import strength
from derive.elaborate.conditions import comparisons
from derive.elaborate.scope import Context, Env
from derive.elaborate.tensor import Unlowerable
from derive.notation import names
from derive.notation.binding import EQUALS, relations_under, sides_of
from derive.notation.declarations import is_membership
from derive.problems.parts import is_domain
from derive.prove.logic import taken
from derive.read import tree
from derive.read.tree import Node
from derive.roles.case import Case
from derive.roles.grounds import Grounded, ground, premises_of, unfolded
from derive.roles.objectives import read_value
from derive.roles.sides import Side, runs_over, wrapped_kind
from derive.roles.steps import Choice, Fault, Reversed, Sequent, Way
from derive.roles.world import Level, World

# Weak duality: each value is at most those after it in a chain.
_CHAINS = (
    ("dual", "dual value", "primal value", "objective", "supremum"),
    ("dual", "lagrangian", "objective", "supremum"),
)
OPTIMAL = {"primal value", "dual value"}


def read_conditions(
    case: Case, nodes: Sequence[Node], with_premises: bool = False, protected: Sequence[tree.Name] = ()
) -> Grounded[tuple[Condition, ...]]:
    def job(ctx: Context) -> Callable[[], tuple[Condition, ...]]:
        ctx.protected |= set(map(names.key, protected))
        parts = []
        for node in nodes:
            ctx.free = {}
            parts += comparisons(ctx, node, Env())
        return lambda: tuple(part() for part in parts)

    return ground(case, nodes, job, premises_of(case) if with_premises else ())


def entails(found: Grounded[object], hypotheses: Sequence[Condition], goals: Sequence[Condition]) -> Sequent:
    return unfolded(AllOf(*goals), hypotheses, found.quantities, found.read.lengths)


def _signs(world: World, multipliers: set[str] | frozenset[str]) -> list[Condition]:
    return [sign for sign in world.derivation.kkt.dual if names_in(sign) & multipliers]


def ranges_of(case: Case, side: Side) -> tuple[list[Sequent], list[str]]:
    """The sequents that say that each min and max runs over what it should, and what is assumed where it is silent."""
    world, sequents, assuming = case.world, [], []
    for big in side.wrappers:
        written = [node for node in relations_under(big) if not is_domain(node)]
        if runs_over(case, big) == "variables":
            written = [node for node in written if not (is_membership(node) and _is_plain_space(node))]
            if written:
                found = read_conditions(case, written)
                level = Level.FEASIBLE if side.kind == "objective" else Level.OPTIMUM
                sequents.append(entails(found, world.hypotheses(level), found.built))
            continue
        found = read_conditions(case, written)
        spoken_of = set().union(*(case.known_in(sides_of(node)[0]) | case.known_in(node) for node in written))
        if written:
            sequents.append(entails(found, world.hypotheses(Level.STATIONARY), found.built))
            sequents.append(entails(found, found.built, _signs(world, spoken_of)))
        if _signs(world, world.named - spoken_of):
            assuming.append("the multipliers of inequalities are nonnegative")
    return [sequent for sequent in sequents if sequent.goal != AllOf()], assuming


def _is_plain_space(node: tree.Relation) -> bool:
    return any(
        name.font in ("bb", "bold") or name.letter == "R"
        for name in tree.walk(node.sides[-1] or node)
        if isinstance(name, tree.Name)
    )


def strong_duality(case: Case) -> tuple[str, ...]:
    """What it assumes. Convexity is assumed only of functions that are unspecified, and only if the notes allow."""
    world = case.world
    if world.stated.origin == "implied":
        raise Unlowerable("it needs strong duality, and no primal problem was read")
    if not world.is_abstract:
        kind = world.derivation.strength.kind
        if kind == "weak":
            raise Unlowerable("it needs strong duality, and convexity was not shown")
        return ("the problem is feasible" if kind == "affine" else "Slater's condition holds",)
    visible = tuple(c for c in world.problem.constraints if not c.expression.has(Opaque))
    is_visibly_curved = strength(replace(world.problem, objective=S.Zero, constraints=visible)).kind == "weak"
    if is_visibly_curved or ("not convex" in case.statement.features and "strong" not in case.statement.features):
        raise Unlowerable("it needs strong duality, and the problem need not be convex")
    return "the problem is convex", "Slater's condition holds"


def _under_premises(
    case: Case, needed: Sequence[Condition], unknowns: frozenset[str], words: str
) -> tuple[list[Sequent], list[str]]:
    """A side condition follows from the stated premises, or is assumed where they do not speak of its unknowns."""
    found = read_conditions(case, [], with_premises=True)
    said = [
        p
        for p in (*found.premises, *found.facts)
        if names_in(p) & unknowns or (p.has(Opaque) and unknowns <= case.world.variables)
    ]
    sequents = []
    for premise in said:
        own = [c for c in needed if names_in(c) & names_in(premise)]
        sequents += [entails(found, needed, [premise])] * bool(own)
    return sequents, [words] * bool(needed)


def feasibility(case: Case) -> tuple[list[Sequent], list[str]]:
    world = case.world
    return _under_premises(case, [c.relation for c in world.constraints], world.variables, "the point is feasible")


def _signed(case: Case) -> tuple[list[Sequent], list[str]]:
    world = case.world
    return _under_premises(
        case, _signs(world, world.named), world.named, "the multipliers of inequalities are nonnegative"
    )


def _is_objective(case: Case, side: Side) -> list[Sequent]:
    if side.kind != "objective":
        return []
    found = read_value(case, side.core)
    return [found.sequent(Compare(found.built, "=", case.world.sign * case.world.stated.objective))]


def _axiom(case: Case, left: Side, sign: str, right: Side) -> tuple[str, list[tuple[list[Sequent], list[str]]]]:
    """The theorem that relates the two values, and its side conditions."""
    world, said = case.world, case.statement.features
    kinds = wrapped_kind(case, left), wrapped_kind(case, right)

    def strong() -> tuple[list[Sequent], list[str]]:
        return [], list(strong_duality(case))

    if sign in EQUALS:
        if kinds[0] == kinds[1]:
            return f"both sides are the {kinds[0]}{' function' * (kinds[0] == 'dual')} of {world.where}", []
        if set(kinds) == OPTIMAL and ("weak" not in said or "strong" in said):
            return "strong duality: the primal and the dual have one optimal value", [strong()]
        is_at_minimiser = any(map(names.is_marked, names.symbols(tree.Group((left.core, right.core)))))
        if set(kinds) == {"lagrangian", "dual"} and (is_at_minimiser or "substituted" in said):
            return "the dual function is the Lagrangian at its minimiser", [([], ["stationarity"])]
        if set(kinds) == {"supremum", "objective"}:
            return "the supremum over the multipliers is the objective", [feasibility(case)]
        other = left if kinds[1] in OPTIMAL else right
        if any(map(names.is_marked, names.symbols(other.core))) and len(set(kinds) & OPTIMAL) == 1:
            return "holds at a saddle point, by strong duality", [strong()]
        raise Unlowerable("no theorem makes these two values equal at all points")
    low, high = kinds if (sign[0] == "<") == (world.sign > 0) else kinds[::-1]
    if sign not in ("<=", ">="):
        raise Unlowerable("it is a strict inequality between optimal values")
    if low != high and any(low in chain and high in chain[chain.index(low) :] for chain in _CHAINS):
        conditions = [_signed(case)] * (low in ("dual", "lagrangian") and high != "lagrangian")
        return "weak duality", [*conditions, *[feasibility(case)] * (high == "objective")]
    if {low, high} == OPTIMAL and "strong" in said and "weak" not in said:
        return "holds with equality, by strong duality", [strong()]
    raise Unlowerable("weak duality does not order these two values")


def is_reversed(case: Case, left: Side, sign: str, right: Side) -> bool:
    """Whether it says that the primal bounds the dual from below."""
    low, high = (left, right) if (sign[0] == "<") == (case.world.sign > 0) else (right, left)
    kinds = wrapped_kind(case, low), wrapped_kind(case, high)
    if sign not in ("<=", ">=") or kinds[0] not in ("objective", "primal value"):
        return False
    if set(kinds) == OPTIMAL:
        return "weak" in case.statement.features and "strong" not in case.statement.features
    return kinds[1] in ("dual", "dual value") or kinds == ("objective", "lagrangian")


def theorem_ways(case: Case, left: Side, sign: str, right: Side) -> Iterator[Way]:
    world = case.world
    if is_reversed(case, left, sign, right):
        goal = Compare(world.problem.objective, "<=", world.derivation.lagrangian)
        kkt = world.derivation.kkt
        fault = Fault("false-claim", lambda: "weak duality runs the other way: the dual bounds the primal")
        objectives = [sequent for side in (left, right) for sequent in _is_objective(case, side)]
        if (
            not objectives
            or not (left.is_formula or right.is_formula)
            or all(s.goal.left == s.goal.right for s in objectives)
        ):
            yield Way(
                (unfolded(goal, (*kkt.primal, *kkt.dual), world.quantities, {}),),
                "theorem",
                "weak duality",
                fault=fault,
            )
            return
    message, conditions = _axiom(case, left, sign, right)
    yield as_way(case, message, [left, right], conditions)


def as_way(
    case: Case, message: str, sides: Sequence[Side], conditions: Sequence[tuple[list[Sequent], list[str]]] = ()
) -> Way:
    """A theorem is misapplied where a range or a premise is at odds with its side conditions."""
    parts = [*(ranges_of(case, side) for side in sides), *conditions]
    objectives = [sequent for side in sides for sequent in _is_objective(case, side)]
    sequents = tuple(sequent for own, _ in parts for sequent in own)
    assuming = tuple(dict.fromkeys(words for _, own in parts for words in own))
    fault = Fault(
        "false-claim", lambda: f"a range or a condition in it is not the one under which this holds: {message}"
    )
    has_doubt = not all(
        sequent.goal.left == sequent.goal.right for sequent in objectives if isinstance(sequent.goal, Compare)
    )
    choices = (*case.world.assuming, *[Choice("guess", "the formula in the variables is the objective")] * has_doubt)
    return Way((*sequents, *objectives), "theorem", message, assuming, choices, fault=fault if sequents else None)


def saddle_ways(case: Case, left: Side, sign: str, right: Side) -> Iterator[Way]:
    """L(x*, λ) ≤ L(x*, λ*) ≤ L(x, λ*)."""
    world, heights = case.world, []
    for side in (left, right):
        arguments = (names.head(side.core) or (None, None))[1] or ()
        loose = set().union(*(case.known_in(name) for name in arguments if not names.is_marked(name)))
        if not arguments or (loose & world.variables and loose & world.named):
            raise Unlowerable("it compares the Lagrangian at two points")
        heights.append(bool(loose & world.variables) - bool(loose & world.named))
    if sign not in ("<=", ">=") or heights[0] == heights[1]:
        raise Unlowerable("it compares the Lagrangian at two points")
    if (heights[0] < heights[1]) != ((sign == "<=") == (world.sign > 0)):
        raise Reversed("the inequality of the saddle point runs the other way")
    yield as_way(case, "an optimum is a saddle point of the Lagrangian", [], [([], list(strong_duality(case)))])


def unbounded_ways(case: Case, side: Side, sign: int) -> Iterator[Way]:
    """`max L = ∞` or `min L = -∞`, said of the points where it is so."""
    world, kind = case.world, wrapped_kind(case, side)
    if sign != {"supremum": world.sign, "dual": -world.sign}.get(kind):
        raise Unlowerable("it is an infinite value whose conditions are not known")
    found = read_conditions(case, [], with_premises=True)
    function = world.derivation.function
    inside = (
        [c.relation for c in world.constraints]
        if kind == "supremum"
        else list(function.constraints if function else ())
    )
    words = "a constraint is violated" if kind == "supremum" else "the multipliers lie outside the dual's domain"
    way = as_way(case, f"the Lagrangian is unbounded where {words}", [side], [([], [words])])
    said = [
        premise for premise in (*found.premises, *found.facts) if names_in(premise) & (world.variables | world.named)
    ]
    if said and not inside:
        raise Unlowerable("the domain of the dual function was not derived")
    # The stated case must lie outside: inside, one of its conditions fails.
    denials = [entails(found, inside, [AnyOf(*(taken(premise, False) for premise in said))])] * bool(said)
    yield replace(way, sequents=(*way.sequents, *denials))
