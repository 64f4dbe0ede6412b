"""The price of leaving the problem in force, for another or for none."""

from operator import gt

from derive.discourse.statements import Statement
from derive.notation import names
from derive.readings.candidates import Candidates, Unit
from derive.readings.costs import COSTS
from derive.readings.moves import State
from derive.roles import habits
from derive.roles.case import Case, could_be_multiplier
from derive.roles.world import World

_SILENCE = 40  # statements after which a problem's letters may have been reused
_SILENT_PARAGRAPHS = 6
_VOUCHED = 3  # formulas, after which a problem is trusted however it was come by


def topic_of(world: World, statement: Statement) -> int:
    """1 if the words name this problem, -1 if they name its sibling, else 0."""
    if world.posed is None or habits.labels_of(world) is None:
        return 0
    said = [topic for topic in ("hard margin", "soft margin") if topic in statement.features]
    return 0 if not said else 1 if (said[0] == "soft margin") == habits.has_slack(world) else -1


def _is_shadowed(state: State, world: World, statement: Statement) -> bool:
    """Whether a later problem, which was not read, stands in this section."""
    unread = state.unread
    is_later = unread is not None and unread.number > world.stated.primal.sketch.statement.number
    return is_later and unread is not None and unread.section == statement.section


def _is_outgrown(case: Case, unit: Unit) -> bool:
    """Whether its sentence speaks of an x_3, where the problem has only x_1 and x_2."""
    near = (other for other in case.notes.flow.around(unit.first, 4, 4) if other.sentence == unit.first.sentence)
    strangers = (name for other in (*unit.statements, *near) for name in case.strangers_in(other.node))
    return any(names.stem(name) is not name and case.known_in(names.stem(name)) for name in strangers)


def is_after_break(state: State, statement: Statement) -> bool:
    last = state.confirmed
    if last is None or last.section != statement.section:
        return True
    return statement.number - last.number > _SILENCE or statement.paragraph - last.paragraph > _SILENT_PARAGRAPHS


def _is_unsure(state: State) -> bool:
    posed = state.world.stated
    is_guessed = (posed.origin == "catalogue" or posed.is_doubtful) and not state.world.is_confirmed
    return posed.origin == "implied" or (is_guessed and state.vouched < _VOUCHED)


def _strangers(case: Case) -> int:
    """A Lagrangian may bring in the multipliers of a problem that has none yet."""
    may_name = not case.world.named and "lagrangian" in case.statement.features
    return sum(not (may_name and could_be_multiplier(name)) for name in case.undefined_in(case.statement.node))


def switch_price(candidates: Candidates, state: State, unit: Unit, to: World | None = None) -> float:
    statement, world = unit.first, state.world
    if to is not None and to.stated.origin == "stated" and _is_shadowed(state, to, statement):
        return COSTS["switch"] + COSTS["excuse"]
    if to is not None and (topic := topic_of(to, statement)):
        is_announced = topic > 0 and topic_of(world, statement) <= 0
        return COSTS["switch as announced"] if is_announced else 2 * COSTS["switch"]
    if world.posed is None:
        return 0.0 if to is None or to.stated.origin != "stated" else COSTS["switch after a break"]
    topic = topic_of(world, statement)
    strangers = (_strangers(candidates.case(own, statement)) for own in (world, to or world))
    if gt(*strangers) and not unit.sketch:
        return COSTS["return"]  # it has the letters of the other problem
    if "varied" in statement.features or topic < 0 or _is_outgrown(candidates.case(world, statement), unit):
        return COSTS["switch as announced"]
    is_loose = state.is_away or _is_shadowed(state, world, statement) or _is_unsure(state)
    is_loose = is_loose or (to is not None and not world.stated.own)  # an unconstrained problem is often an aside
    if is_loose or (is_after_break(state, statement) and not topic):
        return COSTS["switch after a break"]
    return COSTS["switch"] + COSTS["excuse"] * (to is not None)  # an earlier problem excuses nothing
