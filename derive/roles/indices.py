"""Slips in the use of indices and arguments, which show in a formula whatever its symbols mean."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from derive.algebra.printing import plain
from derive.discourse.notes import Notes
from derive.discourse.statements import Statement
from derive.notation import names
from derive.notation.binding import (
    bound_letters,
    free_letters,
    is_equation,
    sides_of,
    with_sums_extended,
    written_letters,
)
from derive.read import tree
from derive.read.tree import Name, Node
from derive.roles.steps import Loose

_NEARBY = 6  # formulas


def _spelt(name: Name) -> str:
    return plain(names.spelling(name))


def _sums(node: Node) -> Iterator[tree.Big]:
    """The sums of a formula, each with all the terms that it reaches over."""
    if isinstance(node, tree.Big) and node.operator == "sum":
        yield node
    for part in with_sums_extended(node, set()) if isinstance(node, tree.Terms) else tree.children(node):
        yield from _sums(part)


def _lost(notes: Notes, statement: Statement, big: tree.Big) -> str:
    """A factor under Σ_i stands bare, where the sums around it have it with the index."""
    letters = set(written_letters(big))
    near = [statement, *notes.flow.before(statement, _NEARBY), *notes.flow.after(statement, 2)]
    under = [name for other in near for own in _sums(other.node) for name in names.symbols(own.body)]
    under += [
        name
        for other in near
        for name in names.symbols(other.node)
        if names.indices(name) and name.letter in ("xi", "alpha")
    ]
    called = {id(name) for name, _ in names.applications(big.body) if name.letter in "fghkKyL"}
    arguments = {id(name) for _, group in names.applications(big.body) for name in group.items}
    whole = {id(part.base) for part in tree.walk(big.body) if isinstance(part, tree.Transpose | tree.Subscript)}
    has_family = {names.key(name) for name in names.symbols(big.body) if names.indices(name)}
    has_point = any(
        names.key(n) == "x" and not names.places(n)
        for side in sides_of(statement.node)
        if big not in tree.walk(side)
        for n in names.symbols(side)
    )
    for name in names.symbols(big.body) if letters else ():
        key = names.key(name)
        if (
            names.places(name)
            or id(name) in called | arguments | whole
            or key in has_family
            or (name.font == "bold" and key != "x")
        ):
            continue
        indexed = sum(names.key(other) == key and bool(names.indices(other)) for other in under)
        bare = sum(names.key(other) == key and not names.places(other) for other in under)
        is_weight = len(name.letter) > 1 or key in ("y", "t") or (key == "x" and not has_point)
        if indexed > bare and is_weight and name.letter not in ("theta", "phi", "omega"):
            return f"the sum runs over {min(letters)}, and {_spelt(name)} in it has no index"
    return ""


def _compares(node: Node) -> bool:
    return isinstance(node, tree.Relation) and "in" not in node.signs


def _idle(big: tree.Big) -> str:
    """Σ_j over terms that have another index in its place."""
    letters, used = set(written_letters(big)), set(free_letters(big.body, False))
    is_symbol = any(names.index_letter(name) in letters for name in names.symbols(big.body))
    is_computed = any(map(names.is_computed, names.symbols(big.body)))
    tested = {letter for item in big.below if _compares(item) for letter in free_letters(item)}
    if len(letters) == 1 and tested and not letters & tested:
        return f"the sum runs over {min(letters)}, and its condition is on the index {min(tested)}"
    if len(letters) != 1 or letters & used or not used or is_symbol or is_computed or letters - set("ijkn"):
        return ""
    return f"the sum runs over {min(letters)}, and its terms have the index {min(used)}"


def _astray(statement: Statement) -> str:
    """An index that is free in one place only, in an equation whose other indices are all bound or all another."""
    node = statement.node
    ranged = {names.index_letter(index) for span in statement.ranges for index in span.indices}
    sides = [side for side in sides_of(node) if names.symbols(side)]
    summed = [big for big in _sums(node) if written_letters(big)]
    if (
        not summed
        or not (is_equation(node) or len(sides) == 1)
        or (isinstance(node, tree.Relation) and node.sides[0] is None)
    ):
        return ""
    free = [
        set(free_letters(tree.Terms(tuple(with_sums_extended(s, set()))) if isinstance(s, tree.Terms) else s))
        for s in sides
    ]
    head = names.head(sides[0])
    if (
        head is None
        or any(map(names.indices, (head[0], *(head[1] or ()))))
        or not (head[1] or head[0].letter.isupper())
    ):
        return ""
    inside = {letter for big in summed for letter in free_letters(big)}
    loose = set().union(*free) & inside & set("ijkn") - ranged
    return f"nothing binds the index {min(loose)}" if loose and bound_letters(node) else ""


def _other_index(statement: Statement) -> str:
    """ξ_i ≥ 0 for n = 1, ..., N."""
    own = set(free_letters(statement.node))
    ranged = {names.index_letter(i) for span in statement.ranges[: statement.range_follows] for i in span.indices}
    is_ranged = any(own & set(map(names.index_letter, span.indices)) for span in statement.ranges)
    if len(own) != 1 or len(ranged) != 1 or None in ranged or is_ranged:
        return ""
    return f"its index is {own.pop()}, and the range beside it is for {ranged.pop()}"


def _lone(statement: Statement) -> str:
    """y_k (w·x_i + b) ≥ 1 - ξ_i: one index that nothing speaks of, among symbols that share another."""
    node = statement.node
    if not isinstance(node, tree.Relation) or bound_letters(node) or any(map(names.is_dots, tree.walk(node))):
        return ""
    counts = Counter(letter for name in names.symbols(node) for letter in names.indices(name))
    usual, *others = counts.most_common() or [("", 0)]
    ranged = {names.index_letter(index) for span in statement.ranges for index in span.indices}
    is_single = all(len(names.indices(name)) < 2 for name in names.symbols(node))
    factors = (part.factors for part in tree.walk(node) if isinstance(part, tree.Product))
    for letter in (letter for letter, count in others if count == 1 and letter not in ranged and is_single):
        is_beside = any({letter, usual[0]} <= set(free_letters(tree.Group(row))) for row in factors)
        if usual[1] > 1 and is_beside and letter in "ijk" and usual[0] in "ijn":
            return f"one symbol has the index {letter}, where the others have {usual[0]}"
    return ""


def _unused_argument(notes: Notes, statement: Statement) -> str:
    """f(x) = ..., with another letter in the place of x."""
    for definition in notes.definitions.made_by(statement):
        parameters, sides = definition.parameters or (), sides_of(statement.node)
        used = {
            name.letter
            for side in sides
            if names.head(side) != (definition.name, parameters)
            for name in names.symbols(side)
        }
        unused = [name for name in parameters if name.letter not in used]
        known = {n.letter for other in notes.flow.before(statement, _NEARBY) for n in names.symbols(other.node)}
        if (
            len(parameters) == 1
            and unused
            and unused[0].letter in "xz"
            and used & set("uz") - known - {unused[0].letter}
        ):
            return f"the argument {_spelt(unused[0])} does not occur in the formula"
    return ""


def _letter_for_zero(notes: Notes, statement: Statement) -> str:
    """β_o, among formulas that have β_0."""
    near = {name for other in notes.flow.around(statement, _NEARBY, _NEARBY) for name in names.symbols(other.node)}
    for name in (name for name in names.symbols(statement.node) if name.below == (Name("o"),)):
        if any(names.key(other) == names.key(name) and other.below != name.below for other in near):
            return f"the letter o under {_spelt(replace(name, below=()))} is read as the zero that it has nearby"
    return ""


def index_slips(notes: Notes, statement: Statement) -> Iterator[Loose]:
    node = statement.node
    if isinstance(node, tree.Unreadable):
        return
    found = [(big, _idle(big) or _lost(notes, statement, big)) for big in _sums(node)]
    messages = (
        _astray(statement),
        _other_index(statement),
        _lone(statement),
        _unused_argument(notes, statement),
        _letter_for_zero(notes, statement),
    )
    for part, message in [pair for pair in (*found, *((node, message) for message in messages)) if pair[1]][:1]:
        yield Loose(statement, part, "loose-notation", message)
