"""The steps of SMO, derived from the author's dual with all but two multipliers held fixed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from sympy import Add, Basic, Expr, Tuple

from derive.algebra.derivative import derivative
from derive.algebra.expr import Compare, Condition, Delta, Entry, Index, Maximum, Total, free_indices
from derive.algebra.substitute import rename, substitute
from derive.elaborate.scope import Context, Env
from derive.elaborate.symbols import resolve
from derive.elaborate.tensor import Unlowerable, is_position
from derive.notation import names
from derive.notation.binding import EQUALS, free_letters
from derive.read import tree
from derive.read.tree import Name, Node
from derive.roles.assertion import force_of
from derive.roles.case import Case
from derive.roles.chains import Chain
from derive.roles.grounds import Grounded, ground, premises_of
from derive.roles.steps import Choice, Claim, Fault, Step, Way, Ways
from derive.roles.world import World, entry_of

_NEAR = 8  # formulas


@dataclass(frozen=True)
class _Dual:
    """A dual in one family of multipliers, with one equality between them."""

    world: World
    entry: Entry
    equality: Expr

    def at(self, formula: Basic, index: Index) -> Basic:
        return rename(formula, {self.entry.indices[0]: index})

    def slope(self, formula: Expr, index: Index) -> Expr:
        return derivative(formula, self.at(self.entry, index), self.world.quantities)

    def ratio(self, moved: Index, partner: Index) -> Expr:
        """By how much the partner falls when the other rises by one."""
        return self.slope(self.equality, moved) / self.slope(self.equality, partner)

    @cached_property
    def bounds(self) -> list[Compare]:
        constraints = self.world.derivation.dual.constraints if self.world.derivation.dual else ()
        return [c for c in constraints if isinstance(c, Compare) and c.sign != "=" and len(free_indices(c)) == 1]

    def ends(self, index: Index) -> list[Expr]:
        found = []
        for bound in self.bounds:
            gap = rename(bound.left - bound.right, {free_indices(bound)[0]: index})
            found.append(-substitute(gap, self.entry, 0) / self.slope(gap, index))
        return sorted(found, key=lambda end: end != 0)


def _dual_of(world: World) -> _Dual | None:
    dual = world.derivation.dual if world.named else None
    if dual is None or len(dual.multipliers) != 1 or len(world.quantities[dual.multipliers[0]].axes) != 1:
        return None
    equalities = [c.left - c.right for c in dual.constraints if getattr(c, "sign", "") == "=" and c.has(Total)]
    return (
        _Dual(world, entry_of(world.quantities[dual.multipliers[0]]), equalities[0]) if len(equalities) == 1 else None
    )


def _current(name: Name) -> Name:
    """The symbol without the words and primes that say at which step it is taken."""
    above = tuple(script for script in name.above if names.index_letter(script) or names.number(script))
    return replace(name, above=above, marks=tuple(mark for mark in name.marks if mark != "prime"))


def _is_old(name: Name) -> bool:
    return any(getattr(script, "letter", "") == "old" for script in name.above)


def _updated(case: Case, name: Name) -> str | None:
    """The unknown of which the name is a new value."""
    key = resolve(case.scope, names.stem(_current(name))) if _current(name) != name and not _is_old(name) else None
    return key if key in case.world.named | case.world.variables and not resolve(case.scope, name) else None


def _as_numbers(case: Case, node: Node) -> Node:
    """Old values as the current ones, and each new value as a number of its own."""

    def change(part: Node) -> Node:
        if isinstance(part, Name) and _is_old(part):
            return _current(part)
        return Name(names.whole_key(part), "text") if isinstance(part, Name) and _updated(case, part) else part

    return names.rebuilt(node, change)


def _read(case: Case, dual: _Dual, node: Node, places: list[str], kept: set[str]) -> tuple[Grounded[Expr], list[Index]]:
    """The formula in the multipliers alone. No two samples are special, so places become free indices."""
    new = {names.whole_key(name) for name in names.symbols(node) if _updated(case, name)}
    node = _as_numbers(case, node)

    def job(ctx: Context) -> Callable[[], Expr]:
        ctx.protected |= kept | new
        ctx.outer_letters |= set(places)
        value = ctx.value(node, Env())
        if value.rank:
            raise Unlowerable(f"it is {value.kind} where a number is needed")
        return value.at

    premises = [p for p in premises_of(case) if not any(_updated(case, name) for name in names.symbols(p.node))]
    found = ground(case, [node], job, premises, scope=replace(case.scope, heads={}))
    whole = Tuple(found.built, *found.premises)
    whole = rename(whole, {i: Index(f"i{i.name}", i.size) for i in free_indices(whole) if is_position(i)})
    for equation in case.world.derivation.minimisers:
        whole = substitute(whole, equation.entry, equation.expression)
    if strangers := found.read.opened.keys() - kept - new:
        raise Unlowerable(f"nothing introduces {min(strangers)}")
    indices = [Index(f"i{place}" if place.isdigit() else place, dual.entry.indices[0].size) for place in places]
    return replace(found, built=whole[0], premises=tuple(whole[1:])), indices


def _way(found: Grounded[Expr], goal: Condition, what: str, is_likeliest: bool = True, **details: Any) -> Way:
    where, is_near = found.case.world.where, len(free_indices(goal)) <= 2  # a third sample was misread
    fault = (
        Fault("false-claim", lambda: f"not {what}, for the dual of {where}", is_near=is_near) if is_likeliest else None
    )
    return found.way(
        goal, fault=fault, code="stationarity", message=f"{what}, for the dual of {where}", knobbed=None, **details
    )


def _step_ways(case: Case, dual: _Dual, node: Node, places: list[str]) -> Iterator[Way]:
    found, (moved, partner) = _read(case, dual, node, places, set())
    ratio, objective = dual.ratio(moved, partner), case.world.derivation.dual.objective  # type: ignore[union-attr]

    def along(formula: Expr) -> Expr:
        return dual.slope(formula, moved) - ratio * dual.slope(formula, partner)

    best = dual.at(dual.entry, moved) - along(objective) / along(along(objective))
    yield _way(
        found, Compare(found.built, "=", best), "the best step along the equality", written=found.built, correct=best
    )


def _partner_ways(case: Case, dual: _Dual, node: Node, places: list[str], other: Name) -> Iterator[Way]:
    found, (partner, moved) = _read(case, dual, node, places, set())
    change = Entry(names.whole_key(other)) - dual.at(dual.entry, moved)
    kept = dual.at(dual.entry, partner) - dual.ratio(moved, partner) * change
    yield _way(
        found, Compare(found.built, "=", kept), "the update that keeps the equality", written=found.built, correct=kept
    )


def _least(*values: Expr) -> Expr:
    return -Maximum(*(-value for value in values))


def _end_ways(case: Case, dual: _Dual, node: tree.Call, places: list[str]) -> Iterator[Way]:
    """The ends of the segment on which both multipliers stay within their bounds."""
    found, indices = _read(case, dual, node, places, set())
    if len(dual.bounds) != 2:
        raise Unlowerable("the multipliers have no two bounds")
    inside = [rename(bound, {free_indices(bound)[0]: indices[0]}) for bound in dual.bounds]
    for moved, partner in (indices, indices[::-1]):
        low, high = dual.ends(moved)
        own, other = dual.at(dual.entry, moved), dual.at(dual.entry, partner)
        reached = [own + (other - end) / dual.ratio(moved, partner) for end in dual.ends(partner)]
        end = Maximum(low, _least(*reached)) if node.function == "max" else _least(high, Maximum(*reached))
        is_first = moved is indices[0]
        choices = (Choice("excuse", "the two multipliers changed places"),) * (not is_first)
        what = f"the {'lower' if node.function == 'max' else 'upper'} end for the multiplier that moves"
        yield _way(
            found,
            Compare(found.built, "=", end),
            what,
            is_first and bool(found.premises),
            hypotheses=inside,
            choices=choices,
        )


def _clip_ways(case: Case, dual: _Dual, node: Node, own: Name, ends: list[Name]) -> Iterator[Way]:
    def is_lower(name: Name) -> bool:
        defined = case.notes.definitions.of(names.key(name), None, case.statement)[:1]
        return getattr(defined[0].body, "function", "") == "max" if defined else name.letter == "L"

    low, high = (Entry(names.key(name)) for name in sorted(ends, key=is_lower, reverse=True))
    found, _ = _read(case, dual, node, [], {low.name, high.name})
    clipped = Maximum(low, _least(high, Entry(names.whole_key(own))))
    yield _way(
        found, Compare(found.built, "=", clipped), "the step clipped to its ends", hypotheses=[Compare(low, "<=", high)]
    )


def _intercept_ways(case: Case, dual: _Dual, node: Node, intercept: str, new: list[Name]) -> Iterator[Way]:
    """The intercept that puts one of the two samples on its margin after the step."""
    world = case.world
    found, indices = _read(case, dual, node, [names.places(name)[0] for name in new], set())
    constraint = next(c for c in world.problem.constraints if c.multiplier == dual.entry.name)
    moves = (
        Delta(dual.entry.indices[0], i) * (Entry(names.whole_key(name)) - dual.at(dual.entry, i))
        for name, i in zip(new, indices, strict=True)
    )
    moved = dual.entry + Add(*moves)
    said = {
        place for premise in premises_of(case) for name in names.symbols(premise.node) for place in names.places(name)
    }
    for name, index in zip(new, indices, strict=True):
        margin = rename(constraint.expression, {constraint.indices[0]: index})
        for variable in world.problem.variables:
            margin = substitute(margin, entry_of(variable), 0) if variable.axes == (index.size,) else margin
        for equation in world.derivation.minimisers:
            margin = substitute(margin, equation.entry, substitute(equation.expression, dual.entry, moved))
        goal = Compare(substitute(margin, Entry(intercept), found.built), "=", 0)
        if len(said) != 1 or names.places(name)[0] in said:
            yield _way(found, goal, "the intercept that puts the sample on its margin")


def _moved_nearby(case: Case, places: list[str]) -> list[str]:
    """The two places, the one whose step is taken first."""
    for other in case.notes.flow.around(case.statement, _NEAR, _NEAR):
        first = other.node.sides[0] if isinstance(other.node, tree.Relation) else None
        if isinstance(first, Name) and _updated(case, first) and set(names.places(first)) < set(places):
            return sorted(places, key=lambda place: place not in names.places(first))
    return sorted(places, reverse=True)


def smo_steps(case: Case, chain: Chain) -> list[Step] | None:
    """None where the formula is no step of SMO."""
    name, node = chain.sides[0], chain.sides[-1]
    if (
        len(chain.sides) != 2
        or chain.signs[0] not in (*EQUALS, "gets")
        or not isinstance(name, Name)
        or not case.world.named
    ):
        return None
    subject = _updated(case, name)
    is_end = isinstance(node, tree.Call) and node.function in ("max", "min") and not case.known_in(name)
    if not (subject or is_end) or (dual := _dual_of(case.world)) is None:
        return None
    written = [n for n in names.symbols(node) if resolve(case.scope, names.stem(_current(n))) == dual.entry.name]
    new = list({names.places(n): n for n in written if _updated(case, n) and len(names.places(n)) == 1}.values())
    places = [
        p
        for n in names.symbols(node)
        for p in names.places(n)
        if len(p) == 1 and (p.isdigit() or p in free_letters(node))
    ]
    places = list(dict.fromkeys((*names.places(name), *places)))
    ends = list(
        {names.key(n): n for n in names.symbols(node) if not _updated(case, n) and not case.known_in(n)}.values()
    )
    ways: Iterator[Way] | None = None
    if subject == dual.entry.name and len(new) == 1 and names.places(new[0]) == names.places(name) and len(ends) == 2:
        ways = _clip_ways(case, dual, node, new[0], ends)
    elif (
        subject == dual.entry.name and len(places) == 2 and len(new) == 1 and names.places(new[0]) != names.places(name)
    ):
        ways = _partner_ways(case, dual, node, places, new[0])
    elif (
        subject == dual.entry.name
        and len(places) == 2
        and not new
        and not any(isinstance(p, tree.Call) for p in tree.walk(node))
    ):
        ways = _step_ways(case, dual, node, places)
    elif subject in case.world.variables and not case.world.quantities[str(subject)].axes and len(new) == 2:
        ways = _intercept_ways(case, dual, node, str(subject), new)
    elif isinstance(node, tree.Call) and not subject and len(places) == 2 == len(written) and not new:
        ways = _end_ways(case, dual, node, _moved_nearby(case, places))
    whole = case.statement.node
    return None if ways is None else [Claim(case.statement, whole, force_of(case, "anchored"), Ways(ways))]
