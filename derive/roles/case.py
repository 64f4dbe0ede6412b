"""One statement in one world: what its letters mean there."""

from dataclasses import dataclass, replace
from functools import cached_property

from derive.discourse.notes import Notes
from derive.discourse.stances import Stance
from derive.discourse.statements import Statement
from derive.elaborate.reading import with_definitions
from derive.elaborate.scope import Head, Scope
from derive.elaborate.symbols import resolve, symbols_behind
from derive.notation import names
from derive.notation.letters import LOOKALIKES, MULTIPLIER_LETTERS
from derive.read import tree
from derive.read.tree import Name, Node
from derive.roles import habits
from derive.roles.world import World

_CUSTOMARY = ("I", "e", "K", "X", "Y", "Phi", "delta")
_JUST_NOW = 6  # statements


def is_lagrangian_letter(name: Name) -> bool:
    """L, L_P or L_D, but not a loss such as L_2 or L_ε."""
    plain = all(isinstance(script, Name) and script.letter[0] in "PpDdr" for script in name.below)
    return (plain and name.letter in ("L", "Lambda")) or name.letter.lower().startswith("lag")


def could_be_multiplier(name: Name) -> bool:
    is_kronecker = name.letter == "delta" and len(name.below) == 2
    return name.letter in MULTIPLIER_LETTERS and name.font != "text" and not is_kronecker


@dataclass(frozen=True, eq=False)
class Case:
    world: World
    statement: Statement
    notes: Notes
    is_brief: bool = False  # only the world is tried, and not the lines above: enough to rank guesses

    @cached_property
    def stance(self) -> Stance:
        return self.notes.stance(self.statement)

    @cached_property
    def _plain_scope(self) -> Scope:
        world = self.world
        if world.posed is None:
            return Scope(self.notes)
        return Scope(
            self.notes,
            world.visible,
            world.posed.primal.sizes,
            {**world.aliases, **{names.key(n.name): n.ours for n in world.namings}},
            meanings=world.meanings,
            supply=lambda ctx, name, env: habits.supply(world, ctx, name, env),
            members=lambda ctx, slot, space: habits.members(world, ctx, slot, space),
        )

    @cached_property
    def drift(self) -> dict[str, str]:
        """Unknown names that look like a known symbol of the same shape: a for α, c for C."""
        scope, found = self._plain_scope, {}
        node = tree.Group((self.statement.node, *(premise.node for premise in self.stance.premises)))
        present = {resolve(scope, name) for name in names.symbols(node)}
        for name in _unknown(scope, node):
            plain = next(names.unmarked(name), name)
            key, shown = names.key(plain), len(names.indices(name))
            if any(d.statement is not self.statement for d in self.notes.definitions.of(key, None, self.statement)[:1]):
                continue
            is_declared = any(d.dimensions for d in self.notes.declarations(key, self.statement, _JUST_NOW))
            if is_lagrangian_letter(name) or is_declared:
                continue
            alike = {letter for group in LOOKALIKES if name.letter in group for letter in group}
            for letter in sorted(alike | {name.letter.swapcase()}):
                other = scope.quantities.get(resolve(scope, replace(plain, letter=letter)) or "")
                is_constant = other is not None and other.role == "data" and not other.axes
                if other is None or (other.name in present and other.role != "multiplier" and not is_constant):
                    continue
                fits = other.shown == shown or (other.role == "multiplier" and other.shown < shown <= len(other.axes))
                by_case = letter == name.letter.swapcase()
                if fits and not (by_case and other.axes and other.role != "variable"):
                    found[key] = other.name
        return found

    @cached_property
    def scope(self) -> Scope:
        scope, world = self._plain_scope, self.world
        heads = {}
        if world.named:
            written = (name for name in names.symbols(self.statement.node) if is_lagrangian_letter(name))
            letters = {world.letter, *(names.whole_key(name) for name in written if world.letter in ("", "L"))}
            heads = dict.fromkeys(letters - {""}, Head(world.lagrangian, world.arguments))
        return replace(scope, aliases={**scope.aliases, **self.drift}, heads=heads)

    def known_in(self, node: Node) -> set[str]:
        """The world's symbols that a formula writes."""
        return {key for name in names.symbols(node) for key in symbols_behind(self.scope, name)}

    def reached_by(self, node: Node) -> set[str]:
        """The same, with those behind the names that the notes define."""
        called = (
            d
            for name, arity in names.calls(node)
            for d in self.notes.definitions.of(names.key(name), arity, self.statement)[:2]
        )
        bound = self.known_in(tree.Group(tuple(name for definition in called for name in definition.parameters or ())))
        reached = set().union(*map(self.known_in, with_definitions(self.scope, self.statement, [node], 2)))
        return reached - bound | self.known_in(node)

    def has_new_point(self, node: Node) -> bool:
        """As the hyperplane wᵀx + b = 0 has."""
        samples = self.scope.samples
        written = (name for name in names.symbols(node) if samples and samples.shown and name.letter == samples.name)
        return any(not names.places(name) and not name.marks for name in written)

    def strangers_in(self, node: Node) -> list[Name]:
        return _unknown(self.scope, node)

    def undefined_in(self, node: Node) -> list[Name]:
        """The strangers that neither a definition nor custom explains."""

        def is_defined(name: Name) -> bool:
            found = (
                d
                for own in (name, names.stem(name))
                for d in self.notes.definitions.named(names.key(own), self.statement)
            )
            return any(d.statement.number != self.statement.number for d in found)

        return [name for name in self.strangers_in(node) if name.letter not in _CUSTOMARY and not is_defined(name)]

    @property
    def alone(self) -> "Case":
        """The statement in no problem."""
        return Case(World(self.notes), self.statement, self.notes, self.is_brief) if self.world.posed else self

    def at(self, statement: Statement) -> "Case":
        return self if statement is self.statement else Case(self.world, statement, self.notes, is_brief=self.is_brief)


def _unknown(scope: Scope, node: Node) -> list[Name]:
    """The symbols that the scope does not know, functions and sizes apart."""
    found: dict[str, Name] = {}
    called = {id(name) for name, arity in names.calls(node) if arity > 1 or not names.indices(name)}
    for name in names.symbols(node):
        key = names.key(name)
        is_function = id(name) in called and name.letter not in MULTIPLIER_LETTERS
        is_size = names.whole_key(name) in scope.sizes
        if not (is_function or is_size or key in scope.heads or symbols_behind(scope, name)):
            found[key] = name if len(names.indices(name)) >= len(names.indices(found.get(key, name))) else found[key]
    return list(found.values())
