"""The moves that are open from one state: stay with the problem, name its multipliers, state another, or turn aside."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from derive.discourse.sketches import Sketch
from derive.discourse.stances import is_simple
from derive.notation import names
from derive.readings.candidates import Candidates, Reading, Unit
from derive.readings.costs import COSTS
from derive.readings.moves import Move, State, move
from derive.readings.standins import standard_worlds
from derive.readings.switches import switch_price, topic_of
from derive.roles import habits
from derive.roles.restatements import restatement_steps
from derive.roles.world import World

_ANEW = "it may give the multipliers anew"
_GUESSED = "its multipliers may be other than they seem"
_ELSEWHERE = "it may belong to another problem, or to a variant of this one"


def _kind(world: World) -> tuple[bool, bool]:
    return bool(habits.labels_of(world)), habits.has_slack(world)


@dataclass(frozen=True)
class Options:
    candidates: Candidates
    state: State
    unit: Unit
    is_bound: bool  # to a problem that was set, which the notes cannot leave
    may_guess: bool

    def moves(self) -> Iterator[Move]:
        state, unit, world, stay = self.state, self.unit, self.state.world, self._stay
        if stay and stay.confirms and stay.is_clean:
            yield stay
            return
        is_primal = unit.sketch in self.candidates.marked or self._stated_before
        adoptions = [] if is_primal else list(self._adoptions())
        yield from adoptions
        # The first Lagrangian of a problem is never a mere definition.
        is_superseded = not world.named and any(m.reason == _ANEW for m in adoptions)
        if stay and not is_superseded:
            yield self._staying(stay, any(m.reason == _GUESSED for m in adoptions))
        is_unsettled = stay is None or not stay.is_clean
        if unit.sketch:
            links = [o for o in stay.outcomes if o.confirms and o.step.statement is unit.first] if stay else []
            is_chain = len(links) > 1 and not unit.sketch.relations  # of this problem's values, and so no other
            yield from () if is_chain else self._as_problem(unit.sketch, adoptions)
        elif world.posed and not self.is_bound and (is_unsettled or is_superseded):
            price = 0.0 if state.is_away else self._switch()
            if is_superseded or price < COSTS["switch"] or (stay and "fails" in stay.statuses):
                yield self._move(self.candidates.in_world(self.candidates.nowhere, unit), price, _ELSEWHERE, True)
        if is_unsettled or (world.posed is None and unit.first.stands_out):
            yield from filter(lambda found: found.tells, map(self._return_to, filter(self._fits, self._others)))

    def _move(self, reading: Reading, price: float, reason: str, is_away: bool = False) -> Move:
        return move(self.state, self.unit, reading, price, reason, is_away)

    def _switch(self, to: World | None = None) -> float:
        return switch_price(self.candidates, self.state, self.unit, to)

    @property
    def _others(self) -> list[World]:
        return [other for other in self.state.recent if other.posed is not self.state.world.posed]

    @cached_property
    def _stay(self) -> Move | None:
        world, unit = self.state.world, self.unit
        if unit.sketch and (unit.sketch in self.candidates.marked or not self.candidates.speaks_of(world, unit)):
            return None
        return self._move(self.candidates.in_world(world, unit), COSTS["return"] * self.state.is_away, "")

    def _staying(self, stay: Move, is_guessed: bool) -> Move:
        statement = self.unit.first
        if self.state.is_away and not stay.tells:
            return self._move(stay.reading, 0.0, "", is_away=True)
        is_plain = statement.stands_out or any(word in statement.features for word in ("dual", "result", "optimal"))
        if is_guessed and is_plain and not is_simple(statement.node) and stay.statuses <= {"open", "silent"}:
            return self._move(stay.reading, COSTS["excuse"], "its letters may not be multipliers")
        return stay

    def _fits(self, world: World) -> bool:
        if self.unit.sketch:
            return self.candidates.speaks_of(world, self.unit)
        case, node = self.candidates.case(world, self.unit.first), self.unit.first.node
        return bool(case.known_in(node) & (world.named | world.variables)) and not case.undefined_in(node)

    def _return_to(self, world: World) -> Move:
        reading = self.candidates.in_world(world, self.unit)
        return self._move(reading, self._switch(world), f"it may belong to {world.where}")

    def _adoptions(self) -> Iterator[Move]:
        """Readings in which the formula gives the multipliers their names."""
        world = self.state.world
        for base in (*[world] * bool(world.posed), *self._others, *self._stand_ins()):
            if found := self._adoption(base):
                yield found
                if found.is_clean:
                    return
                if found.reason == _ANEW and not world.named and world.stated.origin == "stated":
                    yield from self._primal_at_fault()
        if not self.is_bound and (reading := self.candidates.as_implied(self.unit)):
            yield self._move(reading, self._switch(), _ELSEWHERE)

    def _adoption(self, base: World) -> Move | None:
        state, unit, is_own = self.state, self.unit, base is self.state.world
        is_stand_in = base.stated.origin == "catalogue" and not is_own
        price = COSTS["return"] * state.is_away if is_own else self._switch(base) + COSTS["stand-in"] * is_stand_in
        elsewhere = "" if is_own else f"it may belong to {base.where}"
        if reading := self.candidates.as_lagrangian(base, unit):
            if reading.world is state.world:
                return None
            if is_stand_in and reading.world.is_confirmed and self._move(reading, 0.0, "").is_clean:
                price -= COSTS["stand-in"] - COSTS["habit"]
            is_rival = not is_own and not is_stand_in and not state.world.named and reading.world.is_confirmed
            if is_rival and self._move(reading, 0.0, "").confirms:
                # Of two primals the nearer need not be meant, unless the other has had its Lagrangian.
                price = min(price, COSTS["switch" if base.named else "switch after a break"])
            letters = ({names.key(naming.name) for naming in world.namings} for world in (reading.world, base))
            is_readable = self._stay is not None and self._stay.statuses != {"open"}
            is_swapped = base.letter and reading.world is not base and is_readable and next(letters) == next(letters)
            return self._move(reading, price + COSTS["excuse"] * bool(is_swapped), elsewhere or _ANEW)
        if self.may_guess and (is_own or is_stand_in or unit.sketch) and self._could_name(base):
            reading = self.candidates.as_guessed(base, unit, is_own)
            found = reading and self._move(reading, price + COSTS["silence"], elsewhere or _GUESSED)
            return found if found and found.tells else None
        return None

    def _primal_at_fault(self) -> Iterator[Move]:
        """The Lagrangian is that of a standard problem, from which the primal departs by one slip."""
        world, notes = self.state.world, self.candidates.notes
        sketch = world.stated.primal.sketch
        for standard in standard_worlds(notes, [*sketch.statements, *self.unit.statements]):
            reading = self.candidates.as_lagrangian(standard, self.unit) if _kind(standard) == _kind(world) else None
            if reading and reading.world.is_confirmed:
                steps = restatement_steps(self.candidates.case(standard, sketch.statement), sketch, world)
                found = self._move(Reading(reading.world, (*reading.steps, *steps), lambda *_: ()), -COSTS["habit"], "")
                failed = [outcome for outcome in found.outcomes if outcome.status == "fails"]
                if len(failed) == 1 and failed[0].step in steps and "open" not in found.statuses:
                    found.reason = "the primal may be at fault, since this is the Lagrangian of the usual one"
                    yield found

    def _stand_ins(self) -> list[World]:
        """Notes that state a support vector machine are held to their own, unless they turn to one of another kind."""
        statement = self.unit.first
        own = [world for world in self.state.recent if world.stated.origin != "catalogue" and habits.margins(world)]
        is_whole = self.unit.sketch is not None or "lagrangian" in statement.features or "dual" in statement.features
        is_new = is_whole and all(w.stated.primal.sketch.statement.section != statement.section for w in own)
        found = [] if self.is_bound else standard_worlds(self.candidates.notes, list(self.unit.statements))
        fitting = (world for world in found if not own or is_new or topic_of(world, statement) > 0)
        return [world for world in fitting if _kind(world) not in map(_kind, own)]

    def _could_name(self, world: World) -> bool:
        statement, sketch = self.unit.first, self.unit.sketch
        case = self.candidates.case(world, statement)
        if sketch is None:
            is_aside = case.stance.mood in ("supposed", "stipulated") and not statement.stands_out
            is_stand_in = world.stated.origin == "catalogue" and not world.named
            is_plain = not is_stand_in or "dual" in statement.features or statement.stands_out
            return is_plain and not is_aside and not (world.named and is_simple(statement.node))
        shares_data = any(case.known_in(other.node) for other in self.unit.statements)
        is_numeric = all(quantity.role != "data" for quantity in world.problem.quantities)
        unknowns = sketch.variables[:1] or names.symbols(sketch.objective)
        over_variables = any(case.known_in(name) & world.variables for name in unknowns)
        is_likely = "dual" in statement.features or sketch.sense != world.stated.primal.problem.sense
        is_likely = is_likely or any(
            name.letter in ("alpha", "lambda", "a") for name in sketch.variables or case.strangers_in(sketch.objective)
        )
        is_primal = "primal" in statement.features or (over_variables and all(map(case.known_in, sketch.variables)))
        return (shares_data or is_numeric) and is_likely and not is_primal

    @cached_property
    def _stated_before(self) -> World | None:
        found = self.candidates.as_primal(self.unit).world.posed if self.unit.sketch else None
        stated = (world for world in self.state.recent if world.stated.origin == "stated" or self.is_bound)
        is_new = found is None or found.origin != "stated"
        return (
            None
            if is_new or found is None
            else next((w for w in stated if w.stated.signature == found.signature), None)
        )

    def _as_problem(self, sketch: Sketch, adoptions: list[Move]) -> Iterator[Move]:
        state, reading = self.state, self.candidates.as_primal(self.unit)
        is_dual = self._stay is not None or any(
            m.reason == _ANEW or "dual" in sketch.statement.features for m in adoptions
        )
        price = (2 * COSTS["switch"] if self.is_bound else self._switch()) + COSTS["unexplained"] if is_dual else 0.0
        if reading.world.posed is None and not sketch.constraints:
            yield self._move(reading, price, _ELSEWHERE, state.world.posed is not None)
            return
        if self._stated_before:
            yield self._move(replace(reading, world=self._stated_before), price, "")
            return
        restatements = filter(None, (self.candidates.as_restatement(other, self.unit) for other in state.recent[:3]))
        again = next(
            (m for m in (self._move(r, 0.0, "") for r in restatements) if m.statuses & {"holds", "fails"}), None
        )
        if again and "fails" in again.statuses:
            price += COSTS["switch"]
            yield again
        elif again and again.is_clean:
            reading = replace(reading, steps=again.reading.steps)
        kept = replace(reading, world=state.world) if self.is_bound else reading
        yield self._move(kept, price, "it may be a problem of its own")
