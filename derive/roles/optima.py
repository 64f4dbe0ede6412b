"""Claims about the solution where it is not unique, or where a KKT point need not be one."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from sympy import Expr, Rational

from derive.algebra.evaluate import evaluate
from derive.algebra.expr import AllOf, Compare, Condition, Entry, free_indices, names_in
from derive.elaborate.tensor import Unlowerable
from derive.prove import Setting, domain_of, example, plausible, prove
from derive.prove.logic import conjuncts
from derive.roles.grounds import Grounded
from derive.roles.steps import Choice, Fault, Way
from derive.roles.world import Level, Posed, World

_ROUNDS = 6


@lru_cache(maxsize=32)
def is_degenerate(posed: Posed) -> bool:
    """Whether stationarity asks something of the data alone, as c = 0. Nearly anything follows from that."""
    stationarity, quantities = posed.derivation.kkt.stationarity, posed.problem.quantities
    data = [quantity for quantity in quantities if quantity.role == "data"]
    if any(set() < names_in(condition) <= {quantity.name for quantity in data} for condition in stationarity):
        return True
    setting = Setting(quantities, stationarity)
    zeros = (Compare(Entry(quantity.name), "=", 0) for quantity in data if not any(q.axes for q in quantities))
    return any(plausible(zero, setting) and prove(zero, setting, thorough=False) for zero in zeros)


@lru_cache(maxsize=32)
def _best_value(world: World) -> tuple[Expr | None, bool]:
    """The least value at a KKT point, and whether some feasible point beats it. Any data get one set of values."""
    quantities, objective = world.problem.quantities, world.problem.objective
    if any(quantity.axes or quantity.role == "function" for quantity in quantities):
        return None, False
    data = tuple(Compare(Entry(q.name), "=", k) for k, q in enumerate(quantities, 1) if q.role == "data")
    best = None
    better: tuple[Condition, ...] = ()
    for _ in range(_ROUNDS):
        point = example(Setting(quantities, (*world.hypotheses(Level.OPTIMUM), *data, *better)))
        value = evaluate(objective, point.sizes, point.values) if point else None
        if not hasattr(value, "denominator"):
            break
        best = Rational(value)
        better = (Compare(objective, "<", best),)
    rivals = (*world.derivation.kkt.primal, *domain_of(objective), *data, *better)
    return None if data else best, best is not None and example(Setting(quantities, rivals)) is not None


def as_one_optimum(found: Grounded[Condition], fault: Fault | None) -> Iterator[Way]:
    """A number for every variable is right if the point is feasible, and as good as any optimum."""
    world = found.case.world
    goal = found.sequent(found.built).goal
    point = {c.left: c.right for c in conjuncts(goal) if isinstance(c, Compare) and c.sign == "=" and c.right.is_number}
    if len(point) > 1 and point.keys() == set(map(Entry, world.variables)) and not found.premises:
        objective, feasible = world.stated.objective, (c.relation.xreplace(point) for c in world.constraints)
        goal = AllOf(Compare(objective.xreplace(point), "=", objective), *feasible)
        yield found.way(goal, Level.OPTIMUM, fault, message="one of the optima", knobbed=None)


def at_known_optimum(found: Grounded[Condition], fault: Fault | None, of_optimum: bool) -> Iterator[Way]:
    world, claim = found.case.world, found.built
    best, is_beaten = _best_value(world)
    hypotheses = (*world.hypotheses(Level.OPTIMUM), *world.interior)
    if of_optimum and is_beaten:
        if best is None:
            raise Unlowerable("it speaks of the optimum, and for some data no KKT point is one")
        # No KKT point is optimal, so the claim must hold of the feasible points that do at least as well.
        rivals = (*world.derivation.kkt.primal, Compare(world.problem.objective, "<", best))
        beaten = Fault("false-claim", lambda: f"no optimum of {world.where}: another feasible point does better")
        yield found.way(claim, Level.OPTIMUM, fault and beaten, hypotheses=rivals)
        return
    # Of arrays, such as eigenvectors, many KKT points are no optima, and a claim may be meant of one of them.
    is_one_of_many = best is None and (any(q.axes for q in world.problem.variables) or bool(free_indices(claim)))
    doubt = (Choice("doubt", "a KKT point need not be an optimum"),) * is_one_of_many
    words: dict[str, Any] = {"code": "stationarity", "message": "follows from the first-order conditions"}
    yield found.way(claim, Level.EQUATIONS, None, hypotheses=hypotheses, **words)
    if best is not None:
        hypotheses += (Compare(world.problem.objective, "=", best),)
        words = {"code": "optimum", "message": "holds at the best of the KKT points"}
    yield found.way(claim, Level.EQUATIONS, fault, hypotheses=hypotheses, choices=doubt, **words)
