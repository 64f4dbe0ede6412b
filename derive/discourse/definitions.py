"""Names that the notes define by a formula: f(w) = ..., Q_ij = ..., S = {i | ...}."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from copy import copy
from dataclasses import dataclass

from derive.discourse.stances import ARROWS, Stance
from derive.discourse.statements import Flow, Statement
from derive.notation import names
from derive.notation.binding import EQUALS, is_equation, unwrapped
from derive.read import tree
from derive.read.tree import Name, Node

_IN_USE = 10  # formulas for which a letter stays in use, so that an equation for it is no definition
_EXAMPLE = 60  # statements for which a list of plain numbers keeps its name


@dataclass(frozen=True, eq=False)
class Definition:
    name: Name
    parameters: tuple[Name, ...] | None
    body: Node
    statement: Statement
    assumed: bool = False  # by us, for want of one in the notes


def _is_new(flow: Flow, statement: Statement, name: Name, stance: Stance) -> bool:
    """Whether the formulas just above have no use for the letter."""
    if stance.mood == "stipulated" or name.font == "text":
        return True
    if "star" in name.marks:
        return bool(unwrapped(statement.node.sides[1] or name)[0])  # type: ignore[attr-defined]
    if name.letter[0].isupper() or set(names.indices(name)) - flow.usage[statement.section].running:
        return True
    key = names.key(name)
    below = (part for other in flow.after(statement, 2) for part in tree.walk(other.node))
    if any(isinstance(part, tree.Derivative) and part.body == name for part in below):
        return True
    above = (s for s in flow.before(statement, _IN_USE) if s.section == statement.section)
    used = (s for s in above if isinstance(s.node, tree.Relation) and set(s.node.signs) <= set(EQUALS))
    return not any(key in names.keys(s.node) for s in used)


def defined_by(flow: Flow, statement: Statement, stance: Stance) -> Iterator[Definition]:
    node = statement.node
    if not isinstance(node, tree.Relation):
        return
    if isinstance(node.sides[0], Name) and (statement.link in ARROWS or stance.mood == "supposed"):
        return  # a case, such as α_i = C
    pairs = [(0, 1)] if node.signs[0] in EQUALS else []
    abbreviates = isinstance(node.sides[0], Name) and bool(names.indices(node.sides[0]))  # y_n = y(x_n)
    if node.signs[-1] in EQUALS and not (abbreviates and node.signs == ("=",)):
        pairs.append((-1, -2))
    for named, defining in pairs:
        # In g(λ) = min L(x, λ) = ..., the formula is what can stand for the name.
        formulas = [s for s in node.sides[1:] if s and not unwrapped(s)[0] and not isinstance(s, tree.Derivative)]
        formulas = (
            [s for s in formulas if not (names.head(s) or (s, None))[1]] if is_equation(node) and not named else []
        )
        side, body = node.sides[named], formulas[0] if formulas else node.sides[defining]
        if side is None or body is None or names.number(body) is not None:
            continue
        side = unwrapped(side)[1]
        found = names.head(side.base if isinstance(side, tree.Transpose) else side)
        if found is None or any(map(names.is_marked, found[1] or ())):
            continue  # f(x*) is a value
        is_spelt_out = node.signs[named] != "="
        # A lone letter at the end of a chain is a value, unless the sign makes it a name.
        is_name = is_spelt_out or found[1] is not None or (not named and _is_new(flow, statement, found[0], stance))
        if is_name and (found[1] is not None or names.key(found[0]) not in names.keys(body)):
            yield Definition(*found, body, statement)


class Definitions:
    def __init__(self, flow: Flow, stances: Mapping[int, Stance]) -> None:
        self._by_name: dict[str, list[Definition]] = defaultdict(list)
        self._by_statement: dict[int, list[Definition]] = {}
        for statement in flow.formulas:
            self._by_statement[statement.number] = list(defined_by(flow, statement, stances[statement.number]))
            for definition in self._by_statement[statement.number]:
                self._by_name[names.key(definition.name)].append(definition)

    def made_by(self, statement: Statement) -> list[Definition]:
        return self._by_statement.get(statement.number, [])

    def of(self, name: str, arity: int | None, user: Statement) -> list[Definition]:
        """The definitions that a statement could mean, likeliest first: its own "where", then the nearest above."""
        return [d for d in self.named(name, user) if (None if d.parameters is None else len(d.parameters)) == arity][:6]

    def named(self, name: str, user: Statement) -> list[Definition]:
        """As `of`, with any number of parameters."""

        def remoteness(definition: Definition) -> tuple[int, int]:
            gap = definition.statement.number - user.number
            follows = gap > 0 and definition.statement.sentence == user.sentence
            return (0 if follows else 1 if gap <= 0 else 2), abs(gap)

        # A function may be defined long after its use; a plain letter defined later is a new thing.
        found = self._by_name.get(name, ())
        fitting = (
            d for d in found if d.parameters or d.statement.number <= user.number or _explains(d.statement, user)
        )
        lasting = (d for d in fitting if remoteness(d)[1] < _EXAMPLE or names.symbols(d.body))
        return sorted(lasting, key=remoteness)

    def in_primal(self, name: str, arity: int, user: Statement) -> list[Definition]:
        """As `of`, without the expansions over the samples that come only with the dual."""
        found = self.of(name, arity, user)
        plain = [d for d in found if not any(isinstance(part, tree.Big) for part in tree.walk(d.body))]
        near = [d for d in found if d.statement.number <= user.number or _explains(d.statement, user)]
        return [d for d in near[:1] if d.statement.section == user.section and not plain] or plain or near

    def with_others(self, old: Statement | None, new: list[Definition]) -> "Definitions":
        """These definitions in place of those that a statement makes."""
        changed = copy(self)
        changed._by_name = defaultdict(list, self._by_name)
        for key in {names.key(d.name) for d in (*(self.made_by(old) if old else ()), *new)}:
            kept = [d for d in self._by_name.get(key, ()) if old is None or d.statement.number != old.number]
            changed._by_name[key] = kept + [d for d in new if names.key(d.name) == key]
        return changed


def _explains(later: Statement, user: Statement) -> bool:
    return later.sentence <= user.sentence + 2 and later.section == user.section
