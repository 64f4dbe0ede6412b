"""Blames once: finds the earlier error that a false formula repeats or follows from."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from sympy import Expr

from derive.algebra.derivative import derivative
from derive.algebra.expr import Compare, Condition, Implies, free_indices, names_in
from derive.algebra.normal import vanishes
from derive.algebra.substitute import rename
from derive.prove import Setting, plausible
from derive.readings.sift import Outcome, first_broken, has_points, is_vacuous
from derive.roles.steps import Claim
from derive.roles.world import World, entry_of

_REMEMBERED = 4  # of the latest mistakes


def _code(outcome: Outcome) -> str:
    return outcome.way.fault.code if outcome.way and outcome.way.fault else ""


def _follows(goal: Condition, setting: Setting) -> bool:
    return has_points(setting) and plausible(goal, setting)


def _is_same(world: World, mine: Expr, theirs: Expr) -> bool:
    own, other = free_indices(mine), free_indices(theirs)
    aligned = rename(theirs, dict(zip(other, own, strict=False)))
    return [i.size for i in own] == [i.size for i in other] and vanishes(mine - aligned, world.quantities)


def _consequences(world: World, earlier: Outcome) -> Iterator[tuple[Condition, ...]]:
    """What the author would go on from, having made this mistake."""
    assert earlier.way is not None and earlier.broken is not None
    written, code = earlier.way.written, _code(earlier)
    if code == "lagrangian-mismatch" and written is not None:
        slopes = (derivative(written, entry_of(q), world.quantities) for q in world.problem.variables)
        yield tuple(Compare(slope, "=", 0) for slope in slopes)
    elif code == "gradient-mismatch" and written is not None:
        yield (Compare(written, "=", 0),)
    elif code == "dual-mismatch" and written is not None:
        slopes = (derivative(written, entry_of(world.quantities[m]), world.quantities) for m in sorted(world.named))
        yield tuple(Compare(slope, "=", 0) for slope in slopes)
    elif written is None and not isinstance(earlier.broken.goal, Implies):
        yield (earlier.broken.goal,)


@lru_cache(maxsize=1024)
def _inherits(world: World, outcome: Outcome, earlier: Outcome) -> bool:
    way, broken, before = outcome.way, outcome.broken, earlier.way
    if way is None or broken is None or before is None or earlier.broken is None:
        return way is before and outcome.step.node == earlier.step.node
    if broken.goal == earlier.broken.goal:
        return True
    quantities = tuple({**earlier.broken.setting.symbols, **broken.setting.symbols}.values())
    data = {quantity.name for quantity in (*quantities, *world.problem.quantities) if quantity.role == "data"}
    if world.posed is None or (data and not names_in(earlier.broken.goal) & names_in(broken.goal) - data):
        return False
    quantities = tuple({**world.quantities, **{q.name: q for q in quantities}}.values())
    values = ("lagrangian-mismatch", "dual-mismatch")
    if way.written is not None and before.written is not None:
        if _code(outcome) in values and _code(earlier) in values:
            same = Compare(way.written, "=", before.written)
            own = next(_consequences(world, earlier)) if _code(earlier) == values[0] else ()
            return any(_follows(same, Setting(quantities, h)) for h in ((), broken.setting.hypotheses, own))
        if _code(outcome) == "gradient-mismatch" and _code(earlier) == values[0]:
            slopes = next(_consequences(world, earlier))
            return any(_is_same(world, way.written, slope.args[0]) for slope in slopes)
        return _code(outcome) == _code(earlier) and _is_same(world, way.written, before.written)
    if way.written is not None and _code(outcome) not in values:
        return False
    if _code(outcome) == "missing-constraint" and _code(earlier) == "dual-mismatch":
        return False
    equalities = tuple(c.relation for c in world.constraints if c.is_equality)
    return any(
        _follows(broken.goal, Setting(quantities, (*own, *more)))
        and not plausible(broken.goal, Setting(quantities, more))
        for own in _consequences(world, earlier)
        for more in dict.fromkeys(((), equalities, world.derivation.kkt.stationarity))
    )


def _rested_on(outcome: Outcome, mistakes: Sequence[Outcome]) -> Outcome | None:
    for way in outcome.step.ways if isinstance(outcome.step, Claim) else ():
        lines = {line.number for line in way.rests_on}
        origin = next((mistake for mistake in reversed(mistakes) if mistake.step.statement.number in lines), None)
        if origin and not first_broken(way) and not is_vacuous(way):
            return origin
    return None


def blamed(world: World, outcome: Outcome, mistakes: Sequence[Outcome]) -> Outcome:
    if outcome.status != "fails" or not mistakes:
        return outcome
    latest = mistakes[-_REMEMBERED:]
    origin = next((earlier for earlier in latest if _inherits(world, outcome, earlier)), None) or _rested_on(
        outcome, latest
    )
    if origin:
        return replace(outcome, follows=origin.follows or origin)
    return outcome
