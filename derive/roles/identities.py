"""A step that needs no problem: it holds by the definitions alone, or follows from the lines above it."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache

from sympy import Pow, Rational, Tuple, log

from derive.algebra.expr import Absolute, Compare, Condition, free_indices, names_in
from derive.algebra.quantity import Bound
from derive.discourse.stances import is_simple
from derive.discourse.statements import Statement
from derive.elaborate.scope import Scope
from derive.elaborate.tensor import Unlowerable
from derive.notation import names
from derive.notation.binding import is_equation, sides_of
from derive.notation.declarations import is_membership
from derive.read import tree
from derive.read.tree import Node
from derive.roles.case import Case
from derive.roles.facts import stated_facts
from derive.roles.grounds import (
    Grounded,
    as_condition,
    ground,
    is_definition,
    premises_of,
    relation_job,
)
from derive.roles.steps import Choice, Fault, Way
from derive.roles.wording import difference
from derive.roles.world import World

_LINES_ABOVE = 8


def _is_identity_in_form(found: Grounded[Condition]) -> bool:
    """Both sides are made of the same symbols, as in no equation that is imposed on them."""
    claim = found.built
    if not isinstance(claim, Compare):
        return not names_in(claim)
    left, right = names_in(claim.left), names_in(claim.right)
    opaque = set(found.ctx.opaque)
    written = [{index for index in free_indices(side) if index.name.isalpha()} for side in (claim.left, claim.right)]
    if all(written) and written[0].isdisjoint(written[1]):
        return False  # c_i c_j = c_k relates different members
    # One symbol may cancel, or be the slip itself.
    return left & opaque == right & opaque and (left == right or (len(left & right) > 1 and len(left ^ right) < 2))


def charitably(found: Grounded[object], goal: Condition) -> tuple[dict[str, object], tuple[Choice, ...]]:
    """The usual facts of the symbols that nothing declares: they are positive under a root or a logarithm."""
    is_partial = goal.has(log, Absolute) or any(not power.exp.is_Integer for power in goal.atoms(Pow))
    quantities = {}
    for key in sorted(found.strangers) if is_partial else ():
        quantity = found.quantities[key]
        if not (quantity.low or quantity.high or quantity.signs or quantity.axes[1:]):
            quantities[key] = replace(quantity, low=Bound(Fraction(0), strict=True))
    return dict(quantities), (Choice("silence", f"{', '.join(quantities)} > 0"),) * bool(quantities)


def rounded(node: Node, claim: Condition) -> Condition | None:
    """A decimal is right if it is the rounding."""
    value = names.number(sides_of(node)[-1]) if isinstance(node, tree.Relation) else None
    if value is None or not isinstance(claim, Compare) or claim.sign != "=":
        return None
    digits = next((k for k in range(12) if (value * 10**k).denominator == 1), 0)
    return Compare(Absolute(claim.left - claim.right), "<=", Rational(1, 2 * 10**digits)) if digits else None


def _fault(found: Grounded[Condition], words: str, if_near: bool) -> Fault:
    claim = found.built

    def message() -> str:
        is_equation = isinstance(claim, Compare) and claim.sign == "=" and words.endswith("sides")
        return f"{words} differ by {difference(found, claim.right, claim.left)}" if is_equation else words

    return Fault("false-claim", message, if_near)


def identity_ways(case: Case, node: Node, is_step: bool) -> Iterator[Way]:
    """`is_step` marks a link of a chain, which is a claim whatever its form."""
    found = ground(case, [node], relation_job(node), premises_of(case), stated_facts(case))
    claim = found.built
    is_arithmetic = not names_in(claim)
    is_derived = (
        bool(premises_of(case))
        and names_in(claim) <= names_in(Tuple(*found.premises, *found.facts))
        and not found.ctx.opaque
    )
    is_derived = is_derived or (
        case.stance.mood == "concluded" and bool(found.ctx.definitions) and not found.ctx.opaque
    )
    is_worked_out = is_step and "optimised" in found.ctx.traits
    is_claimed = is_arithmetic or is_worked_out or (is_equation(node) and (_is_identity_in_form(found) or is_derived))
    if is_simple(node) and not is_step and (is_arithmetic or not case.statement.stands_out):
        is_claimed = is_claimed and not names.symbols(node)  # the letter may have been given another number
    is_sure = (
        is_arithmetic
        or is_worked_out
        or (is_step and isinstance(claim, Compare) and names_in(claim.left) == names_in(claim.right))
    )
    fault = (
        _fault(found, "the sides" if is_equation(node) else "false as it stands", not is_sure) if is_claimed else None
    )
    yield found.way(claim, fault=fault)
    if (near := rounded(node, claim)) is not None:
        yield found.way(near, message="the rounded value")
    quantities, choices = charitably(found, claim)
    if quantities:
        yield found.way(claim, fault=fault, quantities=quantities, choices=choices)
    if not is_arithmetic:
        is_drawn = case.stance.mood == "concluded" and case.statement.stands_out and is_equation(node)
        yield from from_lines_above(case, node, case.scope, is_drawn and not (is_claimed or is_simple(node)))


@lru_cache(maxsize=512)
def _is_readable(world: World, statement: Statement) -> bool:
    line = as_condition(statement)
    try:
        return line is not None and bool(ground(Case(world, statement, world.notes), [line], relation_job(line)))
    except Unlowerable:
        return False


def lines_above(case: Case, node: Node) -> list[Statement]:
    """The relations just above that have to do with it, the nearest first."""
    statement, found = case.statement, []
    reached = set(names.keys(node))
    for other in reversed(case.notes.flow.before(statement, _LINES_ABOVE)):
        line, mood = as_condition(other), case.notes.stance(other).mood
        if other.section != statement.section:
            break
        if line is None or line == node or mood in ("supposed", "denied") or is_membership(line):
            continue
        # A line that holds only in its own case says nothing in another.
        is_usable = set(premises_of(case.at(other))) <= set(case.stance.premises)
        is_usable = is_usable and (is_equation(line) or not is_equation(node))
        has_rule = not any(isinstance(part, tree.Big) and part.operator != "sum" for part in tree.walk(line))
        if (
            is_usable
            and has_rule
            and not is_definition(case, other)
            and names.keys(line) & reached
            and _is_readable(case.world, other)
        ):
            found.append(other)
            reached |= names.keys(line)
    return found


def from_lines_above(case: Case, node: Node, scope: Scope, is_decisive: bool) -> Iterator[Way]:
    lines, premises = [] if case.is_brief else lines_above(case, node), premises_of(case)
    wanted = names.keys(node)
    for count in dict.fromkeys(min(count, len(lines)) for count in (1, 3, _LINES_ABOVE) if lines):
        chosen = lines[:count]
        covered = set().union(*(names.keys(other.node) for other in (*chosen, *premises)))
        if len(wanted - covered) > (0 if count < len(lines) else len(wanted) // 2):
            continue
        found = ground(case, [node], relation_job(node), premises, chosen, scope)
        if not found.facts:
            continue
        numbers = sorted({other.line for other in chosen})
        where = f"line{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))}"
        is_whole = count == len(lines) and wanted <= covered and not found.ctx.opaque
        fault = _fault(found, f"does not follow from {where}", True) if is_decisive and is_whole else None
        quantities, choices = charitably(found, found.built)
        yield found.way(
            found.built,
            fault=fault,
            message=f"follows from {where}",
            rests_on=tuple(chosen),
            quantities=quantities,
            choices=choices,
        )
