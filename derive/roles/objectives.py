"""Compares a formula in the multipliers with the Lagrangian, and with the dual function."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from sympy import Add, Expr, S

from derive.algebra.expr import Absolute, Compare, Condition, Indicator, Total, names_in
from derive.algebra.normal import is_positive, normal, vanishes
from derive.algebra.substitute import substitute
from derive.duality.convexity import is_convex
from derive.duality.least import least_value
from derive.duality.scope import Scope
from derive.duality.unbounded import falls_along_a_line
from derive.elaborate.tensor import ShapeError, UnknownSymbol, Unlowerable
from derive.elaborate.unfold import has_positions
from derive.notation import names
from derive.problems.facts import is_open_to_assumption
from derive.read.tree import Node
from derive.roles import habits
from derive.roles.case import Case
from derive.roles.facts import stated_facts
from derive.roles.grounds import Grounded, ground, number_job, unfolded
from derive.roles.relations import NO_FEATURE_MAP, lacks_feature_map
from derive.roles.steps import Choice, Fault, NeverFinite, Reversed, Way
from derive.roles.wording import departure
from derive.roles.world import Level, World


@dataclass(frozen=True)
class Latitude:
    """What its place in the notes allows a formula."""

    substituted: bool = False  # it may use stationarity although it holds every variable
    is_first: bool = False  # it introduces the multipliers, and so must hold everywhere
    optimal: bool = False  # it need hold only at the optimum
    sign: int = 1
    either_sign: bool = False
    is_problem: bool = False  # only its maximiser matters, so it may be scaled or shifted
    given: tuple[Condition, ...] = ()


def read_value(case: Case, node: Node) -> Grounded[Expr]:
    found = ground(case, [node], number_job(node), facts=stated_facts(case))
    samples = case.scope.samples
    if samples and case.has_new_point(node) and any(q.latex == samples.latex for q in found.ctx.extra.values()):
        raise ShapeError("a sample in it has no index")
    if lacks_feature_map(found):
        raise Unlowerable(NO_FEATURE_MAP)
    if found.ctx.opaque:
        raise Unlowerable("it holds a function that has no rule")
    habits.refuse_written_kernel(case.world, found.built)
    if found.ctx.extra:
        raise Unlowerable("it holds a point that is not one of the samples")
    return found


def _refuse_strangers(found: Grounded[Any]) -> None:
    for key in sorted(found.strangers):
        name = found.ctx.opened[key].name
        raise UnknownSymbol(f"nothing introduces {names.spelling(name)}", name)


def closed_form(world: World, written: Expr) -> tuple[Expr, tuple[Condition, ...]] | None:
    """The dual function in the multipliers that the formula has, and where it is finite."""
    derivation = world.derivation
    if derivation.dual is None or derivation.function is None:
        return None
    at = world.stated.primal.sketch.statement
    if not all(
        is_open_to_assumption(name, world.notes, at)
        for condition in derivation.assuming
        for name in names_in(condition)
    ):
        return None
    keeps_all = names_in(written) & {equation.entry.name for equation in derivation.eliminated}
    dual = derivation.function if keeps_all else derivation.dual
    if not names_in(dual.objective) & world.multipliers <= world.named:
        return None
    return world.sign * dual.objective, (*dual.constraints, *derivation.assuming, *world.stated.primal.facts)


def _is_least_where_stationary(world: World) -> bool:
    return world.derivation.strength.kind != "weak" or is_convex(world.derivation.lagrangian, Scope(world.problem))


def _substituted(world: World, written: Expr) -> Expr:
    for equation in world.derivation.minimisers:
        written = substitute(written, equation.entry, equation.expression)
    return written


def _rescalings(world: World, written: Expr, closed: Expr) -> Iterator[tuple[Expr, str]]:
    """A dual problem keeps its solutions when its objective is rescaled or loses a constant."""
    symbols, unknowns = world.quantities, world.multipliers | world.variables
    mine = Add.make_args(normal(_substituted(world, written), symbols))
    theirs = [term for term in Add.make_args(normal(closed, symbols)) if names_in(term) & world.multipliers]
    ratios = dict.fromkeys([S.One, *(term / other for term in mine for other in theirs[:1])])
    for ratio in ratios:
        if ratio != 1 and any(choice.kind == "rescaled" for choice in world.choices):
            continue  # with both rescaled, a lost ½ would pass
        if ratio != 1 and (ratio.has(Total) or names_in(ratio) & unknowns or not is_positive(ratio, symbols)):
            continue
        if ratio != 1:
            yield ratio * closed, "rescaled"
        terms = Add.make_args(normal(written - ratio * closed, symbols))
        constant = Add(*(term for term in terms if not names_in(term) & unknowns))
        # A constant may be left out or put in. Where the dual has one, another in its place is a slip.
        has_constant = (
            any(not names_in(term) & unknowns for term in Add.make_args(side)) for side in (written, closed)
        )
        if constant != 0 and not all(has_constant):
            yield ratio * closed + constant, "up to a constant"


def _maximised(world: World, written: Expr, closed: Expr, domain: tuple[Condition, ...]) -> Expr | None:
    """The dual function at the best value of the free multipliers that the formula lacks."""
    absent = (names_in(closed) & world.multipliers) - names_in(written)
    if not absent or any(absent & names_in(condition) for condition in domain):
        return None
    least = least_value(-world.sign * closed, tuple(sorted(absent)), world.quantities)
    return -world.sign * least.value if least and not least.domain else None


def value_ways(case: Case, node: Node, latitude: Latitude) -> Iterator[Way]:
    world = case.world
    found = read_value(case, node)
    written, sign = found.built, latitude.sign
    if not latitude.is_problem or world.has_variables(written):
        _refuse_strangers(found)
    is_lagrangian = world.has_variables(written)
    is_whole = world.variables <= names_in(written) or (world.is_abstract and is_lagrangian)
    as_lagrangian = Fault(
        "lagrangian-mismatch",
        lambda: f"not the Lagrangian of {world.where}: {departure(found, written, sign * world.lagrangian)}",
    )
    must_be_identity = latitude.is_first or (is_whole and not latitude.substituted)
    if is_lagrangian or latitude.is_first:
        words = {"code": "lagrangian", "message": f"the Lagrangian of {world.where}", "written": written}
        goal, fault = Compare(written, "=", sign * world.lagrangian), as_lagrangian if must_be_identity else None
        yield found.way(
            goal, fault=fault, hypotheses=world.stated.primal.facts, correct=sign * world.lagrangian, **words
        )
    if must_be_identity:
        return
    closed = closed_form(world, written)
    if closed is None and not (is_lagrangian or _is_least_where_stationary(world)):
        is_whole_space = world.is_confirmed and not world.omitted and "called dual" in case.statement.features
        if is_whole_space and falls_along_a_line(world.derivation.lagrangian, Scope(world.problem)):
            raise NeverFinite(f"the dual function of {world.where} is infinite: its Lagrangian is unbounded on a line")
        raise Unlowerable(f"its dual function was not derived. {world.derivation.obstacle}".strip(". "))
    if closed is None or is_lagrangian:
        target, hypotheses = world.sign * world.derivation.lagrangian, world.hypotheses(Level.STATIONARY)
        level = Level.STATIONARY
    else:
        (target, hypotheses), level = closed, Level.EVERYWHERE
    hypotheses = (*hypotheses, *latitude.given)
    correct = sign * (closed[0] if closed else target)
    is_known = closed is not None or world.named >= names_in(target) & world.multipliers - world.omitted

    def message() -> str:
        mine = _substituted(world, written) if closed else written
        return f"not the dual function of {world.where}: {departure(found, mine, correct)}"

    def way(value: Expr, how: str = "", fault: Fault | None = None, kind: str = "") -> Way:
        words = f"the dual {'objective' if how else 'function'} of {world.where}{', ' * bool(how)}{how}"
        details: dict[str, Any] = {"code": "dual-function", "message": words, "written": written, "correct": correct}
        details |= {"choices": (Choice(kind, f"the dual objective is taken {how}"),) * bool(kind)}
        details |= {"assuming": ("the multipliers lie in the dual's domain",) * (level is Level.EVERYWHERE)}
        found_way = found.way(Compare(written, "=", value), level, fault, hypotheses=hypotheses, **details)
        # Where an indicator stands for the domain, it must be the whole of it.
        limits = [indicator.args[0] for indicator in written.atoms(Indicator)]
        signs = world.derivation.kkt.dual
        inside = [unfolded(c, (*limits, *signs), found.quantities, {}) for c in closed[1]] if limits and closed else []
        return replace(found_way, sequents=(*found_way.sequents, *inside))

    mismatch = as_lagrangian if is_whole and not closed else Fault("dual-mismatch", message)
    # With |α - α*| for α + α* it is the same only where one of the two vanishes.
    is_folded = written.has(Absolute) and not target.has(Absolute)
    if (
        latitude.is_problem
        and not latitude.either_sign
        and written != 0
        and vanishes(written + correct, found.quantities)
    ):
        raise Reversed(f"the dual of {world.where} has the other sense, or this objective the other sign")
    yield way(sign * target, fault=mismatch if is_known and not found.strangers and not is_folded else None)
    if latitude.either_sign:
        yield way(-sign * target, "negated", kind="usual")
    if world.omitted:
        idle = (Choice("silence", "the constraints left out of the Lagrangian are inactive"),)
        interior = (*world.hypotheses(Level.STATIONARY), *world.interior)
        goal = Compare(written, "=", sign * world.sign * world.derivation.lagrangian)
        yield found.way(
            goal, Level.STATIONARY, hypotheses=interior, choices=idle, code="dual-function", written=written
        )
    if latitude.optimal or is_folded:
        yield found.way(Compare(written, "=", sign * world.lagrangian), Level.OPTIMUM, written=written)
    if latitude.is_problem and closed and not has_positions(written):
        for value, how in _rescalings(world, written, sign * closed[0]) if not found.strangers else ():
            yield way(value, how, kind="rescaled")
        if (best := _maximised(world, written, *closed)) is not None:
            yield way(sign * best, "with some multipliers at their best values", Fault("dual-mismatch", message))
