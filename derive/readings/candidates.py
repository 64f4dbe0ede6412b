"""The readings of one unit of the notes: a formula, or a problem with its constraints."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from derive.algebra.normal import TooLarge
from derive.discourse.notes import Notes
from derive.discourse.sketches import Sketch
from derive.discourse.statements import Statement
from derive.elaborate.symbols import symbols_behind
from derive.elaborate.tensor import Unlowerable
from derive.notation import names
from derive.notation.binding import sides_of, unwrapped
from derive.problems.parts import is_conic
from derive.problems.primal import read_primal
from derive.problems.reading import marked_primals
from derive.read.tree import Name
from derive.readings.guessing import guesses
from derive.readings.lagrangians import adopted, as_lagrangian
from derive.readings.nearness import terms_off
from derive.readings.sift import sifted
from derive.readings.standins import implied_world
from derive.roles.case import Case, could_be_multiplier
from derive.roles.dispatch import dual_steps, steps_of
from derive.roles.restatements import primal_steps, restatement_steps
from derive.roles.sides import side_of
from derive.roles.steps import Loose, Step, Unread
from derive.roles.world import World, posed

Kept = TypeVar("Kept")
_MOST_GUESSES = 24


@dataclass(frozen=True, eq=False)
class Unit:
    statements: tuple[Statement, ...]
    sketch: Sketch | None = None

    @property
    def first(self) -> Statement:
        return self.sketch.statement if self.sketch else self.statements[0]


def is_dual(case: Case, sketch: Sketch) -> bool:
    """Whether it optimises over the multipliers, and over nothing that an inner minimum takes."""
    listed = {key for name in sketch.variables for key in symbols_behind(case.scope, name)}
    side = side_of(case, sketch.objective)
    if side.kind in ("lagrangian", "supremum") and not side.is_formula:
        return bool(listed & case.world.named and sketch.constraints)
    if listed:
        return bool(listed & case.world.named)
    solved = sides_of(sketch.statement.node)[0] if sketch.by_words else None
    return side.kind == "dual" and not (isinstance(solved, Name) and case.known_in(solved))


def steps_in(case: Case, unit: Unit, is_first: bool = False) -> tuple[Step, ...]:
    """`is_first` marks the Lagrangian from which the world has its multipliers."""
    if unit.sketch and case.world.posed and not is_first and is_dual(case, unit.sketch):
        return tuple(dual_steps(case, unit.sketch))
    return tuple(step for s in unit.statements for step in steps_of(case.at(s), is_first and s is unit.first))


@dataclass(frozen=True, eq=False)
class Reading:
    world: World  # in force from here on
    steps: tuple[Step, ...]
    redo: Callable[[Case, Unit], tuple[Step, ...]] = steps_in  # the steps of an edited unit, read in the same way


def units_of(notes: Notes) -> list[Unit]:
    sketches = {sketch.statement.number: sketch for sketch in notes.sketches}
    taken = {statement.number for sketch in notes.sketches for statement in sketch.statements}
    return [
        Unit(tuple(sketches[s.number].statements), sketches[s.number]) if s.number in sketches else Unit((s,))
        for s in notes.flow.formulas
        if s.number in sketches or s.number not in taken
    ]


class Candidates:
    """Each reading is worked out once, however many explanations pass through it."""

    def __init__(self, notes: Notes) -> None:
        self.notes = notes
        self.nowhere = World(notes)
        self.marked = marked_primals(notes)
        self._worlds: dict[object, World] = {}
        self._known: dict[object, Any] = {}

    def interned(self, world: World) -> World:
        return self._worlds.setdefault(world.key, world)

    def case(self, world: World, statement: Statement) -> Case:
        return self._remembered(("case", world, statement), lambda: Case(world, statement, self._notes_for(world)))

    def _notes_for(self, world: World) -> Notes:
        supplied = list(world.posed.primal.supplied) if world.posed else []
        return self._remembered(("notes", world.posed), lambda: self.notes.defining(None, supplied))

    def _remembered(self, key: object, compute: Callable[[], Kept]) -> Kept:
        if key not in self._known:
            self._known[key] = compute()
        return self._known[key]

    def in_world(self, world: World, unit: Unit) -> Reading:
        """With no new problem and no new convention."""
        return self._remembered(
            ("in", world, unit), lambda: Reading(world, steps_in(self.case(world, unit.first), unit))
        )

    def speaks_of(self, world: World, unit: Unit) -> bool:
        """Whether a would-be problem is only one of this world's values, such as min_w L(w, α)."""
        if world.posed is None or unit.sketch is None:
            return False
        case = self.case(world, unit.first)
        sides = [side_of(case, side) for side in sides_of(unit.first.node)]
        has_value = any(
            s.kind in ("lagrangian", "dual", "supremum") and (not s.is_formula or not unit.sketch.constraints)
            for s in sides
        )
        solved = sides_of(unit.first.node)[0] if unit.sketch.by_words else None
        return has_value or is_dual(case, unit.sketch) or (isinstance(solved, Name) and bool(case.known_in(solved)))

    def as_primal(self, unit: Unit) -> Reading:
        """Its world is nowhere if the problem cannot be read."""
        sketch = unit.sketch
        assert sketch is not None

        def compute() -> Reading:
            try:
                found = posed(read_primal(self.notes, sketch))
                found = replace(found, origin="marked") if sketch in self.marked else found
            except (Unlowerable, TooLarge) as error:
                return Reading(self.nowhere, tuple(primal_steps(self.case(self.nowhere, unit.first), sketch, error)))
            world = self.interned(World(self.notes, found))
            return Reading(world, tuple(primal_steps(self.case(world, unit.first), sketch)))

        return self._remembered(("primal", unit), compute)

    def as_question(self, unit: Unit) -> World:
        found = self.as_primal(unit).world.posed
        return World(self.notes, found and replace(found, title="the problem that was set"))

    def as_restatement(self, world: World, unit: Unit) -> Reading | None:
        other = self.as_primal(unit).world
        if world.posed is None or other.posed is None or unit.sketch is None:
            return None

        def redo(case: Case, unit: Unit) -> tuple[Step, ...]:
            return tuple(restatement_steps(case, unit.sketch, other)) if unit.sketch else ()

        steps = self._remembered(("again", world, unit), lambda: redo(self.case(world, unit.first), unit))
        return Reading(world, steps, redo) if steps else None

    def as_lagrangian(self, world: World, unit: Unit) -> Reading | None:
        """Under the conventions that the formula itself shows."""

        def compute() -> Reading | None:
            case = self.case(self.interned(World(self.notes, world.posed, aliases=world.aliases)), unit.first)
            written = as_lagrangian(case)
            found = adopted(case, written) if written else None
            if written is None or found is None:
                return None
            case = self.case(self.interned(found), unit.first)
            used = case.known_in(written.body)
            unused = [
                Loose(
                    unit.first,
                    name,
                    "unused-multiplier",
                    f"the multiplier {names.spelling(name)} is declared and never used".replace("\\", ""),
                )
                for name in written.arguments
                if case.known_in(name) & found.named - used
            ]

            def redo(case: Case, unit: Unit) -> tuple[Step, ...]:
                return *steps_in(case, unit, is_first=True), *unused

            return Reading(case.world, redo(case, unit), redo)

        return self._remembered(("lagrangian", world.posed, unit), compute) if world.posed else None

    def as_implied(self, unit: Unit) -> Reading | None:
        def compute() -> Reading | None:
            written = as_lagrangian(self.case(self.nowhere, unit.first))
            world = implied_world(self.notes, unit.first, written) if written and not unit.sketch else None
            found = adopted(self.case(world, unit.first), written) if world and written else None
            words = "no primal problem is stated for it, so the formulas after it are held to this Lagrangian"
            return (
                Reading(self.interned(found), (Unread(unit.first, unit.first.node, "no-problem", words),))
                if found
                else None
            )

        return self._remembered(("implied", unit), compute)

    def unknowns(self, world: World, unit: Unit) -> tuple[list[Statement], list[Name]]:
        """The formulas that would name this world's multipliers, and the names that they bring."""
        case, sketch = self.case(world, unit.first), unit.sketch
        statements = list(unit.statements)
        if sketch is None:
            statements += [
                s
                for s in self.notes.flow.after(unit.first, 5)
                if s.math is unit.first.math or s.sentence == unit.first.sentence
            ]
        strangers = {names.key(n): n for s in reversed(statements) for n in self.case(world, s).strangers_in(s.node)}
        cones = {key for s in statements if is_conic(self.notes, s.node) for key in names.keys(sides_of(s.node)[-1])}
        strangers = {key: name for key, name in strangers.items() if key not in cones}
        head = names.head(unwrapped(sides_of(unit.first.node)[0])[1])
        listed = sketch.variables if sketch and sketch.variables else head[1] or () if head else ()
        listed = tuple(name for name in listed if not case.known_in(name))
        stems = {names.key(names.stem(name)) for name in listed}
        if listed:
            chosen = [
                n
                for n in strangers.values()
                if names.key(n) in stems
                or names.key(names.stem(n)) in stems
                or names.key(replace(n, marks=())) in stems
            ]
            chosen = [
                n
                for n in chosen
                if names.stem(n) is not n or not any(names.stem(o) is not o and o.letter == n.letter for o in chosen)
            ]
            extra = [
                n
                for n in strangers.values()
                if n not in chosen and sketch and self._is_constrained(n, sketch) and not self._is_defined(case, n)
            ]
            return statements, (chosen or list(listed)) + extra
        is_free = bool(sketch) or "result" in unit.first.features
        plain = {names.key(p): p for n in strangers.values() if (p := self._without_star(n, strangers))}
        own = {names.key(self._without_star(n, strangers)) for n in case.strangers_in(unit.first.node)}
        chosen = [
            n
            for n in plain.values()
            if (is_free or could_be_multiplier(n) or n.letter in "yus")
            and ((sketch and names.stem(n) is not n) or not self._is_defined(case, n))
        ]
        chosen = [
            n
            for n in chosen
            if not any(other is not n and names.stem(other) == replace(n, font=other.font) for other in chosen)
        ]
        return statements, chosen if sketch or own & set(map(names.key, chosen)) else []

    @staticmethod
    def _without_star(name: Name, strangers: dict[str, Name]) -> Name:
        plain = replace(name, marks=tuple(mark for mark in name.marks if mark != "star"))
        return name if names.key(plain) in strangers and plain != name and name.letter == "alpha" else plain

    @staticmethod
    def _is_constrained(name: Name, sketch: Sketch) -> bool:
        return name.letter not in ("C", "c", "I", "e") and any(
            names.key(name) in names.keys(s.node) for s in sketch.constraints
        )

    def _is_defined(self, case: Case, name: Name) -> bool:
        found = case.notes.definitions.named(names.key(name), case.statement)[:1]
        is_near = any(
            d.statement is not case.statement and d.statement.section == case.statement.section for d in found
        )
        is_likely = could_be_multiplier(name)
        is_usual = (
            name.letter in ("I", "e", "K", "Q", "C", "Y", "X", "N", "n", "m", "L", "p", "d") or name.font == "text"
        )
        return (
            is_usual
            or (is_near and not is_likely)
            or (any(d.statement is case.statement for d in found) and (bool(case.world.named) or not is_likely))
        )

    def as_guessed(self, world: World, unit: Unit, slack: int) -> Reading | None:
        """Under the names for the multipliers that suit it and its neighbours best. It may hold `slack` strangers."""

        def compute() -> Reading | None:
            statements, unknown = self.unknowns(world, unit)
            if not unknown or not world.multipliers - world.named or (world.letter and not unit.sketch):
                return None
            case = self.case(world, unit.first)
            if (
                not unit.sketch
                and not case.reached_by(unit.first.node)
                and not names.head(sides_of(unit.first.node)[0])
            ):
                return None
            named = {names.key(names.stem(name)) for name in unknown}
            if len({names.key(names.stem(name)) for name in case.undefined_in(unit.first.node)} - named) > slack:
                return None
            best: tuple[float, World] | None = None
            idle = 0  # guesses under which nothing could be told
            scaled = unit.sketch is not None or bool((names.head(sides_of(unit.first.node)[0]) or (0, 0))[1])
            for _, guess in zip(
                range(_MOST_GUESSES if scaled else _MOST_GUESSES // 3),
                guesses(replace(case, is_brief=True), statements, unknown, scaled),
                strict=False,
            ):
                guess = self.interned(guess)
                units = [unit] if unit.sketch else [unit, *(Unit((other,)) for other in statements[1:])]
                brief = Case(guess, unit.first, case.notes, is_brief=True)
                outcomes = sifted([step for one in units for step in steps_in(brief.at(one.first), one)], frozenset())
                idle += not any(outcome.status in ("holds", "fails") for outcome in outcomes)
                cost = sum(o.slip + terms_off(o.broken) / 100 if o.status == "fails" else o.cost for o in outcomes)
                best = min(best, (cost, guess), key=lambda pair: pair[0]) if best else (cost, guess)
                if idle > 1 or all(outcome.status in ("holds", "silent") for outcome in outcomes):
                    break
            return self.in_world(best[1], unit) if best else None

        return self._remembered(("guess", world, unit, slack), compute)
