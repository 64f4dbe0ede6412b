"""Finds the cheapest explanation of the notes, and by how much each slip in it beats the best one without."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from math import inf

from derive.algebra.normal import TooLarge
from derive.discourse.notes import Notes
from derive.discourse.statements import Statement
from derive.problems.reading import main_primal
from derive.readings.candidates import Candidates, Reading, Unit, units_of
from derive.readings.company import Company
from derive.readings.costs import COSTS, MARGIN
from derive.readings.moves import Move, State, move
from derive.readings.options import Options
from derive.readings.sift import Outcome
from derive.roles.steps import Unread

_WIDTH = 3  # explanations that are carried on
_REACH = 7.0  # by which one may trail the best
_PATIENCE = 8  # units for which it may trail
_GUESSING = 3  # units for which it still tries new names for the multipliers

Fault = tuple[Statement, Exception]


@dataclass(eq=False)
class _Node:
    """The cheapest way found to one world, after one unit."""

    state: State
    cost: float = 0.0
    trailing: int = 0  # units since it last led
    onward: "list[tuple[Move, _Node]]" = field(default_factory=list)  # none if it fell out of the beam
    ahead: float = inf  # the cost of the best way on


@dataclass(frozen=True)
class Explained:
    """One step of the winning explanation."""

    outcome: Outcome
    move: Move
    margin: float  # by which the best explanation that finds no slip in this formula loses
    rival: str  # that explanation


def unchecked(statement: Statement, error: Exception, faults: list[Fault]) -> str:
    """The words for a formula that an exception kept from being checked. Our own faults are recorded."""
    if isinstance(error, TooLarge | RecursionError):
        return "not checked: it grows past the limit on terms"
    faults.append((statement, error))
    return f"not checked, through a fault in dualcheck: {type(error).__name__}: {error}"


def _explained(best: Move, moves: list[Move], statement: Statement, company: Company) -> Iterator[Explained]:
    own = [outcome for outcome in best.outcomes if outcome.step.statement is statement]
    accuser = min((m for m in moves if m.finds("fails", statement)), key=lambda m: m.total, default=None)
    if accuser and not best.finds("fails", statement):
        lead = accuser.total - best.total
        is_problem = any(getattr(outcome.step, "code", "") == "primal" for outcome in best.outcomes)
        # A proof in a problem that was fetched for the purpose needs the margin that an accusation does.
        is_borrowed = best.world.posed not in (best.source.world.posed, accuser.world.posed) and lead < MARGIN
        is_close = lead < MARGIN * (accuser.world is best.source.world) if is_problem else lead < COSTS["displayed"]
        if is_borrowed if best.finds("holds", statement) else is_close:
            doubted = (outcome for outcome in accuser.outcomes if outcome.step.statement is statement)
            yield from (Explained(outcome, accuser, -lead, best.reason) for outcome in doubted)
            return
    rivals = [other for other in moves if other is not best and not other.finds("fails", statement)]
    if not any(outcome.needs_world for outcome in own if outcome.status == "fails"):
        # Where the problem plays no part, failing to read the formula under another one explains nothing.
        rivals = [other for other in rivals if other.finds("holds", statement)]
    margin, reason = min(((other.total - best.total, other.reason) for other in rivals), default=(inf, ""))
    if not best.world.letter and any(other.is_clean and other.confirms for other in rivals):
        margin -= COSTS["doubt"]  # no Lagrangian ties it to this problem, and it is wholly right in another
    if failed := [outcome for outcome in own if outcome.status == "fails"]:
        margin, reason = min([(margin, reason), *company.doubts(best, failed, margin)])
    yield from (Explained(outcome, best, margin, reason) for outcome in own)


def _unvouched(explained: Explained) -> Explained:
    """A problem that is said to follow from others is a claim, unless the notes go on to work from it."""
    step, sketch = explained.outcome.step, explained.move.unit.sketch
    if sketch is None or getattr(step, "code", "") != "primal" or "derived" not in sketch.statement.features:
        return explained
    unread = Unread(step.statement, step.node, "no-problem", "it was not matched to the problem that it comes from")
    return replace(explained, outcome=replace(explained.outcome, step=unread))


class Search:
    def __init__(self, notes: Notes, question: int = 0) -> None:
        """The first `question` statements set the problem to which all the others are held."""
        self.candidates, self.notes = Candidates(notes), notes
        units = units_of(notes)
        self.units = [unit for unit in units if unit.first.number >= question]
        posed = main_primal(notes, [sketch for sketch in notes.sketches if sketch.statement.number < question])
        self.candidates.marked += [posed] if posed else []
        set_by = (self.candidates.as_question(unit) for unit in units if posed and unit.sketch is posed)
        self._start = next(set_by, self.candidates.nowhere)
        self.faults: list[Fault] = []

    def run(self) -> list[Explained]:
        path = self.path()
        statements = (
            (best, moves, s) for best, moves in path for s in dict.fromkeys(o.step.statement for o in best.outcomes)
        )
        company = Company([best for best, _ in path])
        found = (one for best, moves, statement in statements for one in _explained(best, moves, statement, company))
        used = {best.world.posed for best, _ in path if best.tells}
        return [_unvouched(one) if one.move.world.posed not in used - {None} else one for one in found]

    def path(self) -> list[tuple[Move, list[Move]]]:
        """For each unit, the winning move and all that were tried."""
        node = _Node(State(self._start, recent=(self._start,) * bool(self._start.posed)))
        layers = [[node]]
        for unit in self.units:
            layers.append(self._advanced(layers[-1], unit))
        for last in layers.pop():
            last.ahead = 0.0
        for layer in reversed(layers):
            self._total(layer)
        path = []
        for layer in layers:
            best, node = min(node.onward, key=lambda pair: pair[0].cost + pair[1].ahead)
            path.append((best, [move for source in layer for move, _ in source.onward]))
        return path

    @staticmethod
    def _total(layer: list[_Node]) -> None:
        # An explanation that fell out of the beam could have rejoined the best one.
        rejoined = min(target.ahead for node in layer for _, target in node.onward) + COSTS["switch after a break"]
        for node in layer:
            node.ahead = min(onward.cost + target.ahead for onward, target in node.onward)
            for onward, target in node.onward:
                onward.total = node.cost + onward.cost + (rejoined if target.ahead == inf else target.ahead)

    def _advanced(self, layer: list[_Node], unit: Unit) -> list[_Node]:
        targets: dict[object, _Node] = {}
        for node in layer:
            for onward in self._moves(node, unit):
                state, cost = onward.target, node.cost + onward.cost
                target = targets.setdefault((state.world, state.is_away), _Node(state, inf))
                if cost < target.cost:
                    target.state, target.cost = state, cost
                    target.trailing = node.trailing * (state.world is node.state.world)
                node.onward.append((onward, target))
        best, *others = sorted(targets.values(), key=lambda target: target.cost)
        best.trailing = 0
        for other in others:
            other.trailing += other.state.world is not best.state.world
        return [best, *(o for o in others if o.cost <= best.cost + _REACH and o.trailing <= _PATIENCE)][:_WIDTH]

    def _moves(self, node: _Node, unit: Unit) -> list[Move]:
        """One formula never costs the file."""
        state, is_bound = node.state, self._start.posed is not None
        try:
            return list(Options(self.candidates, state, unit, is_bound, node.trailing < _GUESSING).moves())
        except Exception as error:
            words = unchecked(unit.first, error, self.faults)
        steps = tuple(Unread(statement, statement.node, "undecided", words) for statement in unit.statements)
        return [move(state, unit, Reading(state.world, steps), 0.0, "", state.is_away)]
