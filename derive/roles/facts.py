"""What a passage, a comment or a setting has said of the data."""

from dataclasses import replace
from functools import lru_cache

from derive.discourse.stances import is_simple
from derive.discourse.statements import Statement
from derive.notation import names
from derive.notation.binding import free_letters, is_equation, sides_of
from derive.notation.declarations import declared_by, is_membership
from derive.read import tree
from derive.read.tree import Node
from derive.roles.case import Case

_FACTS_BEFORE = 12  # formulas above a problem that may state facts of its data
_FACTS_BACK = 80


@lru_cache(maxsize=256)
def stated_facts(case: Case) -> list[Statement]:
    """What the passage has said of the data: C = 1, AAᵀ = I, x_1 = (1, 1). The latest word on each holds."""
    world, statement = case.world, case.statement
    if world.posed is None:
        return _assumed(case)
    start = world.posed.primal.sketch.statement
    above = case.notes.flow.before(statement, _FACTS_BACK)
    early = [other for other in above if other.number < start.number][-_FACTS_BEFORE:]
    found: dict[Node, Statement] = {}
    for other in (*early, *(other for other in above if other.number > start.number)):
        node, mood = other.node, case.notes.stance(other).mood
        if not isinstance(node, tree.Relation) or other.section not in (start.section, statement.section):
            continue
        is_value = is_equation(node) and not names.symbols(sides_of(node)[-1]) and mood in ("plain", "stipulated")
        is_said = mood == "stipulated" or (
            mood in ("plain", "concluded") and other.number < start.number and not other.stands_out
        )
        if not (is_value or is_said) or is_membership(node) or (is_simple(node) and free_letters(node)):
            continue
        known = case.known_in(node)
        if not known or any(world.quantities[key].role != "data" for key in known):
            continue
        # In "predict y = 1" the y is not the array of labels.
        is_whole = all(
            names.places(n) or not world.quantities[k].shown for n in names.symbols(node) for k in case.known_in(n)
        )
        if is_whole and (is_value or not is_simple(node) or len(known) > 1) and not _has_strangers(case, node):
            found[sides_of(node)[0]] = other
    return [*found.values(), *_assumed(case)]


def _assumed(case: Case) -> list[Statement]:
    """The relations of comments and settings that speak of the data, or of this formula's own symbols."""
    world, own = case.world, names.keys(case.statement.node)
    assumed = (n for n in case.notes.stated if isinstance(n, tree.Relation) and not any(declared_by(n)))
    of_data = (n for n in assumed if not case.known_in(n) & (world.variables | world.multipliers))
    fitting = (n for n in of_data if names.keys(n) <= own or (case.known_in(n) and not _has_strangers(case, n)))
    return [replace(case.statement, node=node) for node in fitting]


def _has_strangers(case: Case, node: Node) -> bool:
    return any(name.letter != "I" for name in case.strangers_in(node))
