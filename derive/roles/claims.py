"""What one relation claims: something of the problem's unknowns, an identity, or nothing."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from derive.discourse.stances import is_simple
from derive.elaborate.calls import is_conjugate
from derive.elaborate.tensor import Unlowerable
from derive.notation import names
from derive.notation.binding import is_equation, sides_of, unwrapped
from derive.notation.declarations import declared_by
from derive.read.tree import Name, Node
from derive.roles.assertion import asserted, force_of
from derive.roles.case import Case
from derive.roles.identities import identity_ways
from derive.roles.relations import relation_ways
from derive.roles.steps import Claim, NoClaim, Remark, Step, Unread, Way, Ways

_NO_PROBLEM = "it belongs to no primal problem that was found, and was not shown to follow from the lines above"


def either(*options: Iterator[Way]) -> Iterator[Way]:
    """The ways of the first, then those of the others as far as they can be read. Only the first can be at fault."""
    yield from options[0]
    for option in options[1:]:
        try:
            yield from (replace(way, fault=None) for way in option)
        except Unlowerable:
            continue


def first_readable(preferred: Iterator[Way], other: Iterator[Way]) -> Iterator[Way]:
    """As `either`, but the other can be at fault where the preferred one has no meaning."""
    try:
        first = next(preferred)
    except Unlowerable as error:
        try:
            yield from other
        except Unlowerable:
            raise error from None
    else:
        yield from either(chain([first], preferred), other)


def is_worked_out(case: Case, side: Node) -> bool:
    """A conjugate or an extremum has one value, so an equation for it is never imposed."""
    head = names.head(side)
    return bool(unwrapped(side)[0]) or (head is not None and is_conjugate(case.notes, case.statement, head[0]))


def _condition(case: Case, node: Node) -> NoClaim:
    return NoClaim(case.statement, node, "condition", "a condition, which need not hold")


def _speaks_of_unknowns(case: Case, node: Node, is_step: bool) -> bool:
    world, known = case.world, case.known_in(node)
    if world.posed is None or any(is_worked_out(case, side) for side in sides_of(node)):
        return False
    reached = case.reached_by(node)
    is_own = world.stated.own and not case.undefined_in(node)
    if is_step and is_equation(node) and not reached & world.named and not is_own:
        return False  # a step of algebra that shares some letters with the problem
    return bool(reached & (world.variables | world.named)) or any(world.quantities[k].role == "function" for k in known)


def _of_strangers(case: Case, node: Node, stranger: Name) -> Remark:
    if not is_equation(node) and not case.known_in(node) & case.world.named:
        return _condition(case, node)
    words = f"nothing introduces {names.spelling(stranger)}; a definition of it would settle this"
    return Unread(case.statement, node, "unknown-symbol", words)


def _as_identity(case: Case, nodes: list[Node], is_step: bool) -> Step:
    node, statement, mood = nodes[0], case.statement, case.stance.mood
    is_arithmetic, sides = not names.symbols(node), sides_of(node)
    letters = {frozenset(name.letter for name in names.symbols(side)) for side in sides}
    is_remark = is_equation(node) and len(letters) == 1 and not any(isinstance(side, Name) for side in sides)
    is_bare = not is_step and all(names.number(side) is not None for side in sides)  # 0 ≥ 5, which ends a case
    if is_bare or mood == "supposed" or (mood == "stipulated" and not (is_step or is_arithmetic or is_remark)):
        return _condition(case, node)
    if not is_equation(node) and not is_arithmetic and (is_simple(node) or not (is_step or mood == "concluded")):
        return (
            NoClaim(statement, node, "declaration", "a declaration")
            if any(declared_by(node))
            else _condition(case, node)
        )
    if is_simple(node) and mood != "concluded" and not (is_step or statement.stands_out or is_arithmetic):
        return _condition(case, node)

    def ways_in(own: Case) -> Iterator[Way]:
        return either(*[identity_ways(own, one, is_step) for one in nodes])

    # Beside a bare x, or with no sample at all, its x and z are any vectors.
    is_general = case.has_new_point(node) or not case.reached_by(node) or not case.world.problem.constraints
    cases = (case.alone, case) if case.world.posed and is_general else (case, case.alone)
    ways = first_readable(*map(ways_in, cases)) if case.world.posed else ways_in(case)
    if case.world.posed and case.reached_by(node) & case.world.variables and not case.has_new_point(node):
        ways = either(ways, relation_ways(case, node))
    is_imposed = not is_arithmetic and not all(map(names.symbols, sides))
    is_idle = is_imposed if is_step else mood == "stipulated"
    otherwise = _condition(case, node) if is_idle else Unread(statement, node, "no-problem", _NO_PROBLEM)
    force = force_of(case, "anchored" if is_step and not is_imposed else "displayed")
    is_named = mood == "plain" and isinstance(sides[0], Name) and not statement.stands_out
    if not (is_step or is_arithmetic) and (mood == "stipulated" or is_named):
        force = "passing"  # it may give a name a new meaning
    return Claim(statement, node, force, Ways(ways), otherwise)


def relation_step(case: Case, node: Node, others: list[Node], is_step: bool) -> Step:
    """`others` are relations of which any would do as well: a side of a chain may go back to the first."""
    if not _speaks_of_unknowns(case, node, is_step):
        return _as_identity(case, [node, *others], is_step)
    world, mood = case.world, case.stance.mood
    force = force_of(case, "displayed") if is_step and mood != "supposed" else asserted(case, node)
    of_new_point = not case.known_in(node) & world.named and case.has_new_point(node)
    if force and not of_new_point:
        ways = either(*[relation_ways(case, one) for one in (node, *others)])
        strangers = case.undefined_in(node)
        otherwise = _of_strangers(case, node, strangers[0]) if strangers else None
        has_sure_shapes = world.is_confirmed and not case.strangers_in(node)
        return Claim(case.statement, node, force, Ways(ways), otherwise, has_sure_shapes)
    is_algebra = (is_step and is_equation(node)) or (of_new_point and mood == "concluded")
    return _as_identity(case, [node, *others], is_step) if is_algebra else _condition(case, node)
