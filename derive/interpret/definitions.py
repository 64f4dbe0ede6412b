"""Names that the notes define by a formula: f(w) = ..., Q_ij = ..., S = {i | ...}."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from derive.interpret import names
from derive.interpret.cues import says
from derive.interpret.statements import Statement
from derive.read import tree
from derive.read.tree import Name, Node

EQUALS = ("=", ":=", "=:")


@dataclass(frozen=True)
class Definition:
    name: Name
    parameters: tuple[Name, ...] | None
    body: Node
    statement: Statement
    assumed: bool = False  # by us, for want of one in the notes


def unwrapped(node: Node | None) -> tuple[tuple[tree.Big, ...], Node | None]:
    """The minima and maxima over variables in front of a node, and what they act on."""
    wrappers: list[tree.Big] = []
    while node is not None:
        inner = names.bare(node)
        if isinstance(inner, tree.Group) and len(inner.items) == 1 and wrappers:
            inner = inner.items[0]
        if not isinstance(inner, tree.Big) or inner.operator in ("sum", "prod") or runs_over_index(inner):
            break
        wrappers.append(inner)
        node = inner.body
    return tuple(wrappers), inner if wrappers else node


def runs_over_index(big: tree.Big) -> bool:
    if any(isinstance(item, tree.Range) for item in big.below):
        return True
    used = {letter for name in names.symbols(big.body) for letter in names.indices(name)}
    first = big.below[0] if big.below else None
    if isinstance(first, tree.Relation) and first.signs == ("=",) and names.number(first.sides[1]) is not None:
        return any(map(names.indices, names.symbols(first))) or names.index_letter(first.sides[0] or first) in used
    first = first.sides[0] if isinstance(first, tree.Relation) else first
    return first is not None and names.index_letter(first) in used


def general_entry(matrix: tree.Matrix) -> tuple[tuple[str, ...], Node] | None:
    """The indices and the entry of a matrix that is written with dots, read off a corner."""
    if not any(names.is_dots(entry) for row in matrix.rows for entry in row):
        return None
    square = len(matrix.rows) > 1 and len(matrix.rows[0]) > 1
    letters = ("i", "j") if square else ("i",)

    def change(node: Node) -> Node:
        if not isinstance(node, Name):
            return node
        scripts = [
            tuple(Name("i" if names.number(n) == 1 else letters[-1]) if _is_end(n) else n for n in side)
            for side in (node.below, node.above)
        ]
        return replace(node, below=scripts[0], above=scripts[1])

    return letters, names.rebuilt(matrix.rows[0][-1], change)


def _is_end(node: Node) -> bool:
    return names.number(node) == 1 or (isinstance(node, Name) and node.letter in ("n", "N", "m", "M", "l", "ell"))


def _defined_by(statement: Statement) -> Iterator[Definition]:
    node = statement.node
    if not isinstance(node, tree.Relation):
        return
    if isinstance(node.sides[0], Name) and (statement.link in ("implies", "iff") or says(statement.clause[-12:], "if")):
        return  # a case, such as α_i = C
    pairs = [(0, 1)] if node.signs[0] in EQUALS else []
    abbreviates = isinstance(node.sides[0], Name) and bool(names.indices(node.sides[0]))  # y_n = y(x_n)
    if node.signs[-1] in EQUALS and not (abbreviates and node.signs == ("=",)):
        pairs.append((-1, -2))
    for named, defining in pairs:
        side, body = unwrapped(node.sides[named])[1], node.sides[defining]
        if isinstance(side, tree.Transpose):
            side = side.base
        found = names.head(side)
        if found is None or body is None or names.number(body) is not None:
            continue
        if any(any(names.unmarked(parameter)) for parameter in found[1] or ()):
            continue  # f(x*) is a value
        # A lone letter at the end of a chain is a value, unless =: makes it a name.
        if not named or found[1] is not None or node.signs[-1] == "=:":
            yield Definition(*found, body, statement)


class Definitions:
    def __init__(self, statements: list[Statement]) -> None:
        self._by_name: dict[str, list[Definition]] = defaultdict(list)
        for statement in statements:
            for definition in _defined_by(statement):
                self._by_name[names.key(definition.name)].append(definition)

    def of(self, name: str, arity: int | None, user: Statement) -> list[Definition]:
        """The definitions that a statement could mean, likeliest first: its own "where", then the nearest above."""

        def remoteness(definition: Definition) -> tuple[int, int]:
            gap = definition.statement.number - user.number
            follows = gap > 0 and definition.statement.sentence == user.sentence
            return (0 if follows else 1 if gap <= 0 else 2), abs(gap)

        fitting = [
            d for d in self._by_name.get(name, ()) if (None if d.parameters is None else len(d.parameters)) == arity
        ]
        if arity is None:
            # A function may be defined long after its use; a plain letter defined later is a new thing.
            fitting = [d for d in fitting if d.statement.number <= user.number or _explains(d.statement, user)]
        return sorted(fitting, key=remoteness)[:6]

    def in_primal(self, name: str, arity: int, user: Statement) -> list[Definition]:
        """As `of`, without the expansions over the samples that come only with the dual."""
        found = self.of(name, arity, user)
        plain = [d for d in found if not any(isinstance(part, tree.Big) for part in tree.walk(d.body))]
        return plain or [d for d in found if d.statement.number <= user.number or _explains(d.statement, user)]

    def add(self, definition: Definition) -> None:
        self._by_name[names.key(definition.name)].append(definition)

    def replacing(self, old: Definition, new: Definition) -> "Definitions":
        changed = Definitions([])
        changed._by_name.update(self._by_name)
        changed._by_name[names.key(old.name)] = [new if d is old else d for d in self._by_name[names.key(old.name)]]
        return changed


def _explains(later: Statement, user: Statement) -> bool:
    return later.sentence <= user.sentence + 2 and later.section == user.section
