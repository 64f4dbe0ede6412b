"""Finds the cheapest explanation of the notes, and by how much each slip in it beats the best one without."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from math import inf

from derive.algebra.normal import TooLarge
from derive.discourse.notes import Notes
from derive.discourse.stances import is_simple
from derive.discourse.statements import Statement
from derive.notation import names
from derive.problems.reading import main_primal
from derive.readings.blame import blamed
from derive.readings.candidates import Candidates, Reading, Unit, units_of
from derive.readings.costs import COSTS, MARGIN
from derive.readings.sift import Outcome, cost_together, sifted
from derive.readings.standins import standard_worlds
from derive.roles import habits
from derive.roles.steps import Unread
from derive.roles.world import World

_WIDTH = 3  # explanations that are carried on
_REACH = 7.0  # by which one may trail the best
_PATIENCE = 8  # units for which it may trail
_REMEMBERED = 6  # problems to which the notes may go back
_SILENCE = 40  # statements after which a problem's letters may have been reused
_SILENT_PARAGRAPHS = 6
_VOUCHED = 3  # formulas, after which a problem is trusted however it was come by
_NEVER = 50.0


@dataclass(eq=False)
class State:
    world: World
    is_away: bool = False  # the formulas just now belong to no problem that was read
    cost: float = 0.0
    confirmed: Statement | None = None  # the latest formula that stated the problem or vouched for it
    recent: tuple[World, ...] = ()
    mistakes: tuple[Outcome, ...] = ()
    vouched: int = 0  # formulas that held in this problem
    trailing: int = 0  # units since it last led
    ahead: float = inf  # the cost of the best way on from here


@dataclass(eq=False)
class Move:
    source: State
    unit: Unit
    reading: Reading
    outcomes: list[Outcome]
    cost: float
    reason: str  # what it takes the formulas for, if that needs saying
    target: State = field(init=False)

    @property
    def world(self) -> World:
        """The one in which the formulas are read."""
        return self.reading.world

    @property
    def total(self) -> float:
        return self.source.cost + self.cost + self.target.ahead


@dataclass(frozen=True)
class Explained:
    """One step of the winning explanation."""

    outcome: Outcome
    move: Move
    rival: tuple[
        float, str
    ]  # by how much the best explanation that finds no slip in this formula loses, and what it is


class Search:
    def __init__(self, notes: Notes, question: int = 0) -> None:
        """The first `question` statements set the problem to which all the others are held."""
        self.candidates, self.notes = Candidates(notes), notes
        units = units_of(notes)
        self.units = [unit for unit in units if unit.first.number >= question]
        posed = main_primal(notes, [sketch for sketch in notes.sketches if sketch.statement.number < question])
        self.candidates.marked += [posed] if posed else []
        self._forced = next(
            (self.candidates.as_question(unit) for unit in units if posed and unit.sketch is posed), None
        )
        self.faults: list[tuple[Statement, Exception]] = []  # our own
        self._unread: Statement | None = None  # the latest problem that could not be read

    def run(self) -> list[Explained]:
        states = [State(self._forced or self.candidates.nowhere)]
        layers: list[list[Move]] = []
        for unit in self.units:
            moves, targets = [], dict[object, State]()
            for state in states:
                for move, target in self._guarded(state, unit):
                    best = targets.setdefault((target.world, target.is_away), target)
                    if target.cost < best.cost:
                        best.__dict__.update(target.__dict__)
                    move.target = best
                    moves.append(move)
            ranked = sorted(targets.values(), key=lambda state: state.cost)
            for state in ranked[1:]:
                state.trailing += state.world is not ranked[0].world
            ranked[0].trailing = 0
            states = [s for s in ranked if s.cost <= ranked[0].cost + _REACH and s.trailing <= _PATIENCE][:_WIDTH]
            layers.append(moves)
            if unit.sketch and unit.sketch.constraints and ranked[0].world.posed is None:
                self._unread = unit.first
        return self._explained(layers, states)

    def _explained(self, layers: list[list[Move]], last: list[State]) -> list[Explained]:
        for move in layers[-1] if layers else ():
            move.target.ahead = 0.0
        for moves in reversed(layers):
            # An explanation that was dropped from the beam could have rejoined the best one.
            rejoined = min(move.target.ahead for move in moves) + COSTS["switch after a break"]
            dropped = {move.target for move in moves if move.target.ahead == inf}
            for move in moves:
                move.source.ahead = min(
                    move.source.ahead, inf if move.target in dropped else move.cost + move.target.ahead
                )
            for state in dropped:
                state.ahead, state.recent = rejoined, (self.candidates.nowhere,) * 99
        found: list[Explained] = []
        state = layers[0][0].source if layers else None
        for moves in layers:
            best = min(
                (m for m in moves if m.source is state and len(m.target.recent) < 99), key=lambda move: move.total
            )
            found += self._steps(best, moves)
            state = best.target
        return found

    def _steps(self, best: Move, moves: list[Move]) -> Iterator[Explained]:
        def is_at_fault(move: Move, statement: Statement) -> bool:
            return any(o.status == "fails" and o.step.statement is statement for o in move.outcomes)

        for statement in dict.fromkeys(outcome.step.statement for outcome in best.outcomes):
            own = [outcome for outcome in best.outcomes if outcome.step.statement is statement]
            others = [m for m in moves if m is not best and not is_at_fault(m, statement)]
            if not any(outcome.needs_world for outcome in own if outcome.status == "fails"):
                # Where the problem plays no part, failing to read the formula under another one explains nothing.
                others = [
                    m for m in others if any(o.status == "holds" and o.step.statement is statement for o in m.outcomes)
                ]
            rivals = ((move.total - best.total, move.reason) for move in others)
            accusers = [m for m in moves if is_at_fault(m, statement) and m.total - best.total < COSTS["displayed"]]
            accuser = min(accusers, key=lambda move: move.total, default=None)
            is_problem = any(getattr(outcome.step, "code", "") == "primal" for outcome in best.outcomes)
            is_settled = any(outcome.status in ("holds", "fails") for outcome in own)
            is_close = accuser and accuser.world.posed is not best.world.posed and accuser.total - best.total < MARGIN
            is_borrowed = best.world.posed is not best.source.world.posed and not is_at_fault(best, statement)
            if accuser and not is_problem and (not is_settled or (is_close and is_borrowed)):
                doubted = (o for o in accuser.outcomes if o.step.statement is statement)
                yield from (Explained(o, accuser, (best.total - accuser.total, best.reason)) for o in doubted)
            else:
                rival = min(rivals, default=(inf, ""))
                yield from (Explained(outcome, best, rival) for outcome in own)

    def _guarded(self, state: State, unit: Unit) -> list[tuple[Move, State]]:
        """One formula never costs the file."""
        try:
            return list(self._moves(state, unit))
        except (TooLarge, RecursionError):
            words = "not checked: it grows past the limit on terms"
        except Exception as error:
            self.faults.append((unit.first, error))
            words = f"not checked, through a fault in dualcheck: {type(error).__name__}: {error}"
        steps = tuple(Unread(statement, statement.node, "undecided", words) for statement in unit.statements)
        return [self._move(state, unit, Reading(state.world, steps), 0.0, "", state.is_away)]

    def _move(
        self, state: State, unit: Unit, reading: Reading, price: float, reason: str, is_away: bool = False
    ) -> tuple[Move, State]:
        world = (
            state.world
            if is_away or (self._forced and reading.world.posed is not self._forced.posed)
            else reading.world
        )
        mistakes = state.mistakes if world.posed is state.world.posed else ()
        outcomes = []
        for outcome in sifted(reading.steps, frozenset(m.step.statement.number for m in mistakes)):
            outcomes.append(blamed(reading.world, outcome, mistakes))
            mistakes += (outcomes[-1],) * (outcome.status == "fails")
        cost = price + max(cost_together(outcomes), COSTS["unexplained"] if reason == _ELSEWHERE and is_away else -inf)
        is_confirmed = world is not state.world or any(
            o.confirms or (o.status == "fails" and o.needs_world and not o.is_far) for o in outcomes
        )
        recent = (world, *(other for other in state.recent if other.posed is not world.posed))
        target = State(
            world,
            is_away,
            state.cost + cost,
            unit.first if is_confirmed else state.confirmed,
            tuple(other for other in recent if other.posed)[:_REMEMBERED],
            mistakes[-12:],
            state.vouched * (world.posed is state.world.posed) + sum(outcome.confirms for outcome in outcomes),
            0 if world is not state.world else state.trailing,
        )
        return Move(state, unit, reading, outcomes, cost, reason), target

    def _switch(self, state: State, unit: Unit, to: World | None = None) -> float:
        """The price of leaving the problem in force, for another or for none."""
        statement, world, last = unit.first, state.world, state.confirmed
        if self._forced:
            return _NEVER
        unread = self._unread if self._unread and self._unread.section == statement.section else None
        if (
            to is not None
            and unread
            and to.stated.origin == "stated"
            and unread.number > to.stated.primal.sketch.statement.number
        ):
            return COSTS["switch"] + COSTS["excuse"]
        if to is not None and (topic := _topic(to, statement)):
            return COSTS["switch as announced"] if topic > 0 and _topic(world, statement) <= 0 else 2 * COSTS["switch"]
        if world.posed is None or last is None:
            return 0.0 if to is None or to.stated.origin != "stated" else COSTS["switch after a break"]
        if "varied" in statement.features or _topic(world, statement) < 0 or self._outgrows(world, statement):
            return COSTS["switch as announced"]
        is_shadowed = unread is not None and unread.number > world.stated.primal.sketch.statement.number
        is_after_break = last.section != statement.section or statement.number - last.number > _SILENCE
        is_after_break = is_after_break or statement.paragraph - last.paragraph > _SILENT_PARAGRAPHS
        is_unsure = world.stated.origin in ("catalogue", "implied") or (
            world.stated.is_doubtful and not world.is_confirmed
        )
        is_unsure = is_unsure and (world.stated.origin == "implied" or state.vouched < _VOUCHED)
        if state.is_away or is_shadowed or is_unsure or (is_after_break and _topic(world, statement) <= 0):
            return COSTS["switch after a break"]
        is_just_stated = to is not None and last is world.stated.primal.sketch.statement and bool(world.stated.own)
        return COSTS["switch"] + COSTS["excuse"] * is_just_stated

    def _outgrows(self, world: World, statement: Statement) -> bool:
        """Whether its sentence speaks of an x_3, where the problem has only x_1 and x_2."""
        case = self.candidates.case(world, statement)
        near = (other for other in self.notes.flow.around(statement, 4, 4) if other.sentence == statement.sentence)
        numbered = (name for other in near for name in case.strangers_in(other.node) if names.stem(name) is not name)
        return any(case.known_in(names.stem(name)) for name in numbered)

    def _moves(self, state: State, unit: Unit) -> Iterator[tuple[Move, State]]:
        candidates, world, statement = self.candidates, state.world, unit.first
        back = COSTS["return"] * state.is_away
        is_marked = unit.sketch is not None and unit.sketch in candidates.marked
        is_own = unit.sketch is None or (candidates.speaks_of(world, unit) and not is_marked)
        stay = self._move(state, unit, candidates.in_world(world, unit), back, "") if is_own else None
        statuses = {outcome.status for outcome in stay[0].outcomes} if stay else {"open"}
        is_confirmed = bool(stay) and any(outcome.confirms for outcome in stay[0].outcomes)  # type: ignore[index]
        if stay and is_confirmed and statuses <= {"holds", "silent"}:
            yield stay
            return
        adopting = (
            list(self._adoptions(state, unit, statuses)) if not (is_marked or self._stated_before(state, unit)) else []
        )
        yield from adopting
        is_superseded = not world.named and any(
            m.world.posed is world.posed and m.reason == _LAGRANGIAN for m, _ in adopting
        )
        is_plain = statement.stands_out or any(word in statement.features for word in ("dual", "result", "optimal"))
        if stay and is_plain and any(_GUESSED in move.reason for move, _ in adopting) and not is_simple(statement.node):
            stay = self._move(
                state,
                unit,
                stay[0].reading,
                back + COSTS["excuse"] * (statuses <= {"open", "silent"}),
                "its letters may not be multipliers",
            )
        if stay and not is_superseded:
            if state.is_away and not is_confirmed and "fails" not in statuses:
                stay = self._move(state, unit, candidates.in_world(world, unit), 0.0, "", is_away=True)
            yield stay
        if unit.sketch:
            yield from self._as_problem(state, unit, is_own, bool(adopting))
        elif world.posed and ("fails" in statuses or "open" in statuses or is_superseded):
            price = 0.0 if state.is_away else self._switch(state, unit)
            if "fails" in statuses or is_superseded or price < COSTS["switch"]:
                yield self._move(state, unit, candidates.in_world(candidates.nowhere, unit), price, _ELSEWHERE, True)
        for other in (
            state.recent if statuses & {"fails", "open"} or (world.posed is None and _could_speak(unit)) else ()
        ):
            if other.posed is not world.posed and self._fits(other, unit):
                reading = candidates.in_world(other, unit)
                move = self._move(
                    state, unit, reading, self._switch(state, unit, other), f"it may belong to {other.where}"
                )
                if any(outcome.confirms or outcome.status == "fails" for outcome in move[0].outcomes):
                    yield move

    def _fits(self, world: World, unit: Unit) -> bool:
        case = self.candidates.case(world, unit.first)
        if unit.sketch:
            return self.candidates.speaks_of(world, unit)
        node = unit.first.node
        strangers = case.undefined_in(node)
        return bool(case.known_in(node) & (world.named | world.variables)) and not strangers

    def _adoptions(self, state: State, unit: Unit, statuses: set[str]) -> Iterator[tuple[Move, State]]:
        """Readings in which the formula gives the multipliers their names."""
        candidates, world, statement = self.candidates, state.world, unit.first
        bases = [world] * bool(world.posed) + [other for other in state.recent if other.posed is not world.posed]
        is_settled = False
        for base in (*bases, *self._stand_ins(state, unit)):
            is_stand_in = base.stated.origin == "catalogue" and base is not world
            price = COSTS["return"] * state.is_away if base is world else self._switch(state, unit, base)
            price = (
                min(price, COSTS["return"])
                if base is not world and world.posed and not world.stated.own and not is_stand_in
                else price
            )
            price += COSTS["stand-in"] * is_stand_in
            reading, reason = candidates.as_lagrangian(base, unit), _LAGRANGIAN
            if reading is not None and base.letter and reading.world is not base:
                price += COSTS["excuse"] * bool(
                    reading.world.named & base.named and statuses != {"open"} and _same_letters(reading.world, base)
                )
            elif (
                reading is None
                and state.trailing < 3
                and (base is world or is_stand_in or unit.sketch)
                and self._may_guess(base, unit, statuses)
            ):
                reading, reason = candidates.as_guessed(base, unit, base is world), _GUESSED
                price += COSTS["silence"]
            if reading is not None and (reading.world is not world or not world.letter):
                move = self._move(
                    state, unit, reading, price, reason if base is world else f"it may belong to {base.where}"
                )
                if reason == _LAGRANGIAN or any(o.confirms or o.status == "fails" for o in move[0].outcomes):
                    yield move
                is_settled = all(outcome.status in ("holds", "silent") for outcome in move[0].outcomes)
            if is_settled:
                return
        if not self._forced and (reading := candidates.as_implied(unit)):
            yield self._move(state, unit, reading, self._switch(state, unit), _ELSEWHERE)

    def _stand_ins(self, state: State, unit: Unit) -> list[World]:
        """Notes that state a support vector machine are held to their own, unless they turn to one of another kind."""
        statement = unit.first
        found = [] if self._forced else standard_worlds(self.notes, list(unit.statements))
        own = [world for world in state.recent if world.stated.origin != "catalogue" and habits.margins(world)]
        is_whole = unit.sketch is not None or "lagrangian" in statement.features or "dual" in statement.features
        if any(world.stated.primal.sketch.statement.section == statement.section for world in own):
            is_whole = False
        kinds = {(bool(habits.labels_of(world)), habits.has_slack(world)) for world in own}
        return [
            world
            for world in found
            if (not own or is_whole or _topic(world, statement) > 0)
            and (bool(habits.labels_of(world)), habits.has_slack(world)) not in kinds
        ]

    def _may_guess(self, world: World, unit: Unit, statuses: set[str]) -> bool:
        statement, sketch = unit.first, unit.sketch
        if sketch is None:
            if self.notes.stance(statement).mood in ("supposed", "stipulated") and not statement.stands_out:
                return False
            if world.named and is_simple(statement.node):
                return False
            is_stand_in = world.stated.origin == "catalogue" and not world.named
            return not is_stand_in or "dual" in statement.features or statement.stands_out
        case = self.candidates.case(world, statement)
        is_opposite = sketch.sense != world.stated.primal.problem.sense
        shares_data = any(self.candidates.case(world, s).known_in(s.node) for s in unit.statements)
        is_numeric = all(quantity.role != "data" for quantity in world.problem.quantities)
        over_variables = any(
            case.known_in(name) & world.variables for name in sketch.variables[:1] or names.symbols(sketch.objective)
        )
        over_variables = over_variables and not any(not case.known_in(name) for name in sketch.variables)
        is_likely = (
            "dual" in statement.features
            or is_opposite
            or any(n.letter in ("alpha", "lambda") for n in sketch.variables)
        )
        return (shares_data or is_numeric) and is_likely and not over_variables and "primal" not in statement.features

    def _stated_before(self, state: State, unit: Unit) -> World | None:
        found = self.candidates.as_primal(unit).world.posed if unit.sketch else None
        again = (
            w
            for w in state.recent
            if found and w.stated.origin == "stated" == found.origin and w.stated.signature == found.signature
        )
        return next(again, None)

    def _as_problem(self, state: State, unit: Unit, is_own: bool, may_be_dual: bool) -> Iterator[tuple[Move, State]]:
        candidates, world, statement = self.candidates, state.world, unit.first
        reading = candidates.as_primal(unit)
        is_dual = is_own or (may_be_dual and "dual" in statement.features)
        price = self._switch(state, unit) + COSTS["unexplained"] if is_dual else 0.0
        if reading.world.posed is None and not (unit.sketch and unit.sketch.constraints):
            yield self._move(state, unit, reading, price, _ELSEWHERE, world.posed is not None)
            return
        if same := self._stated_before(state, unit):
            move, target = self._move(state, unit, replace(reading, world=same), price, "")
            target.confirmed = statement
            yield move, target
            return
        for restated in filter(None, (candidates.as_restatement(other, unit) for other in state.recent[:3])):
            move = self._move(state, unit, restated, 0.0, "")
            if any(outcome.status == "fails" for outcome in move[0].outcomes):
                price += COSTS["switch"]
                yield move
            if any(outcome.status in ("holds", "fails") for outcome in move[0].outcomes):
                break
        yield self._move(state, unit, reading, price, "it may be a problem of its own")


_LAGRANGIAN = "it may give the multipliers anew"
_GUESSED = "its multipliers may be other than they seem"
_ELSEWHERE = "it may belong to another problem, or to a variant of this one"


def _same_letters(one: World, other: World) -> bool:
    return {names.key(n.name) for n in one.namings} == {names.key(n.name) for n in other.namings}


def _could_speak(unit: Unit) -> bool:
    return unit.first.stands_out


def _topic(world: World, statement: Statement) -> int:
    """1 if the words name this problem, -1 if they name its sibling, else 0."""
    if world.posed is None or habits.labels_of(world) is None:
        return 0
    said = [topic for topic in ("hard margin", "soft margin") if topic in statement.features]
    return 0 if not said else 1 if (said[0] == "soft margin") == habits.has_slack(world) else -1
