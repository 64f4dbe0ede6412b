"""An explanation is a path of moves. Each reads one unit of the notes, and leads from one state to the next."""

from dataclasses import dataclass, field
from math import inf

from derive.discourse.stances import is_simple
from derive.discourse.statements import Statement
from derive.readings.blame import blamed
from derive.readings.candidates import Reading, Unit
from derive.readings.costs import COSTS
from derive.readings.sift import Outcome, cost_together, sifted
from derive.roles.world import World

_REMEMBERED = 6  # problems to which the notes may go back
_MISTAKES = 12


@dataclass(frozen=True, eq=False)
class State:
    world: World
    is_away: bool = False  # the formulas just now belong to no problem that was read
    confirmed: Statement | None = None  # the latest formula that stated the problem or spoke of it
    vouched: int = 0  # formulas that held in this problem
    recent: tuple[World, ...] = ()
    unread: Statement | None = None  # the latest problem that could not be read
    mistakes: tuple[Outcome, ...] = ()


@dataclass(eq=False)
class Move:
    source: State
    unit: Unit
    reading: Reading
    outcomes: list[Outcome]
    cost: float
    reason: str  # what it takes the formulas for, if that needs saying
    target: State
    total: float = field(default=inf, init=False)  # of the cheapest explanation that makes this move

    @property
    def world(self) -> World:
        """The one in which the formulas are read."""
        return self.reading.world

    @property
    def statuses(self) -> set[str]:
        return {outcome.status for outcome in self.outcomes}

    @property
    def confirms(self) -> bool:
        return any(outcome.confirms for outcome in self.outcomes)

    @property
    def tells(self) -> bool:
        """Whether its world made any difference."""
        return self.confirms or "fails" in self.statuses

    @property
    def is_clean(self) -> bool:
        return self.statuses <= {"holds", "silent"}

    def finds(self, status: str, statement: Statement) -> bool:
        return any(outcome.status == status and outcome.step.statement is statement for outcome in self.outcomes)


def move(state: State, unit: Unit, reading: Reading, price: float, reason: str, is_away: bool = False) -> Move:
    """With `is_away`, the unit is an aside, and the problem stays the one to come back to."""
    world = state.world if is_away else reading.world
    is_same = world.posed is state.world.posed
    mistakes, outcomes = state.mistakes * is_same, []
    for outcome in sifted(reading.steps, frozenset(mistake.step.statement.number for mistake in mistakes)):
        outcomes.append(blamed(reading.world, outcome, mistakes))
        mistakes += (outcomes[-1],) * (outcome.status == "fails")
    cost = cost_together(outcomes)
    if is_away and reading.world is not state.world:
        cost = max(cost, COSTS["unexplained"])  # or nothing would be cheaper than never to come back
    is_stated = unit.sketch is not None and not is_away and not any(outcome.way for outcome in outcomes)
    telling = (o for o in outcomes if o.step.statement.stands_out or not is_simple(o.step.statement.node))
    speaks_of_it = any(o.confirms or (o.status == "fails" and o.needs_world and not o.is_far) for o in telling)
    recent = (world, *(other for other in state.recent if other.posed is not world.posed))
    target = State(
        world,
        is_away,
        unit.first if world is not state.world or is_stated or speaks_of_it else state.confirmed,
        state.vouched * is_same + sum(outcome.confirms for outcome in outcomes),
        tuple(other for other in recent if other.posed)[:_REMEMBERED],
        unit.first if is_stated and world.posed is None else state.unread,
        mistakes[-_MISTAKES:],
    )
    return Move(state, unit, reading, outcomes, price + cost, reason, target)
