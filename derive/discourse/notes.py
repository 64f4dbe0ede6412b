"""One document, indexed for interpretation."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable
from copy import copy

from derive.discourse.definitions import Definition, Definitions
from derive.discourse.sketches import Sketch, find_sketches
from derive.discourse.stances import Stance, stances_of
from derive.discourse.statements import Flow, Statement, items_of
from derive.notation import names
from derive.notation.binding import sides_of
from derive.notation.declarations import Declaration, declared_by, is_membership, size_name
from derive.read import tree
from derive.read.document import Document, Math

_FAR = 10**6
_APART = 100  # statements


class Notes:
    def __init__(self, document: Document, assumed: Iterable[Math] = ()) -> None:
        self.flow = Flow(document)
        self.sketches = find_sketches(self.flow)
        self._with_problems = {sketch.statement.section for sketch in self.sketches}
        self._stances = stances_of(self.flow.formulas, {s for sketch in self.sketches for s in sketch.constraints})
        self.definitions = Definitions(self.flow, self._stances)
        self.sizes = {size_name(span.last) for _, span in self.flow.ranges if span.last}
        self.differentiated: set[str] = set()
        self._declared: dict[str, list[tuple[int | None, Declaration]]] = defaultdict(list)
        stated = [math for _, d in self.flow.directives if d.verb in ("declare", "assume") for math in d.formulas]
        self.stated = [item for math in (*assumed, *stated) for item in items_of(math)]
        self._mentions: dict[str, list[Statement]] = defaultdict(list)
        for item in self.stated:
            self._declare(None, item)
        for statement in self.flow.statements:
            if is_membership(statement.node) or self.stance(statement).mood not in ("supposed", "denied"):
                self._declare(statement.number, statement.node)
            subject = statement.node if statement.is_mention else sides_of(statement.node)[0]
            if statement.is_mention or is_membership(statement.node) or isinstance(subject, tree.Transpose | tree.Name):
                for key in names.keys(subject):
                    self._mentions[key].append(statement)
            for node in tree.walk(statement.node):
                if isinstance(node, tree.Derivative) and isinstance(node.by, tree.Name):
                    self.differentiated.add(names.key(node.by))
                elif isinstance(node, tree.Big):
                    self.sizes.add(size_name(node.above))
                    for item in node.below:
                        self._declare(statement.number, item)
        self.sizes.discard("")
        sets = (
            s.node.sides[-1] for s in self.flow.formulas if isinstance(s.node, tree.Relation) and "in" in s.node.signs
        )
        self._dualised = {space.letter for space in sets if isinstance(space, tree.Name) and "star" in space.marks}
        self._dualised |= {
            s.letter for m in self.flow.statements if "cone" in m.features for s in names.symbols(m.node)
        }

    def _declare(self, number: int | None, node: tree.Node) -> None:
        for declaration in declared_by(node):
            self._declared[names.key(declaration.name)].append((number, declaration))
            self.sizes.update(map(size_name, declaration.dimensions or ()))

    def defining(self, old: Statement | None, new: list[Definition]) -> "Notes":
        """The notes with these definitions, in place of those that a statement makes."""
        if old is None and not new:
            return self
        changed = copy(self)
        changed.definitions = self.definitions.with_others(old, new)
        return changed

    def stance(self, statement: Statement) -> Stance:
        return self._stances.get(statement.number, Stance())

    def is_cone(self, space: tree.Name) -> bool:
        """Whether the notes speak of this set's dual, as they do of a cone's."""
        return space.letter in self._dualised

    def mentions(self, key: str, at: Statement, within: int) -> list[Statement]:
        """The places nearby where the prose may say what a symbol is, the nearest first."""
        found = self._mentions.get(key, [])
        first, last = (bisect(found, at.number + gap, key=lambda other: other.number) for gap in (-within, within // 3))
        return sorted(found[first:last], key=lambda other: abs(other.number - at.number))

    def sketches_after(self, statement: Statement) -> list[Sketch]:
        return self.sketches[bisect(self.sketches, statement.number, key=lambda sketch: sketch.statement.number) :]

    def declarations(self, key: str, at: Statement, within: int = _FAR) -> list[Declaration]:
        """What is declared of a symbol, most binding first: by a directive, in the same sentence, above, below."""

        def remoteness(number: int | None) -> int:
            if number is None:
                return -1
            gap, other = number - at.number, self.flow.statements[number]
            near = gap <= 0 or other.sentence == at.sentence
            # Under a new heading, a new problem uses the letters afresh.
            is_apart = other.section != at.section and (gap > 0 or {other.section, at.section} <= self._with_problems)
            return (abs(gap) if near else 3 * gap + 20) + _APART * is_apart

        found = sorted(self._declared.get(key, ()), key=lambda pair: remoteness(pair[0]))
        return [declaration for number, declaration in found if remoteness(number) <= within]
