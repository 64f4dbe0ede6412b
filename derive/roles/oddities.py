"""What is written one way throughout the notes, and another way just once."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator

from derive.algebra.printing import plain
from derive.discourse.notes import Notes
from derive.discourse.statements import Statement
from derive.notation import names
from derive.notation.declarations import size_name
from derive.notation.letters import KERNELS
from derive.read import tree
from derive.read.tree import Node
from derive.roles.steps import Loose

_USUAL = 3  # times

Use = tuple[Node, Hashable, str]  # a part of a formula, the thing that it writes, and how


def _starts(node: Node) -> Iterator[Use]:
    for big in (part for part in tree.walk(node) if isinstance(part, tree.Big) and part.above and part.below):
        first = names.number(getattr(big.below[0], "sides", (None,))[-1])
        family = min((names.key(name) for name in names.symbols(big.body) if names.indices(name)), default="")
        if first in (0, 1) and family:
            yield big, size_name(big.above), f"a sum from {first}"


def _arguments(node: Node) -> Iterator[Use]:
    for name, group in names.applications(node):
        if name.letter in KERNELS and not names.places(name) and len(names.symbols(group)) == 2:
            yield group, name.letter, "two arguments" if len(group.items) == 2 else "one argument"


def _capitals(node: Node) -> Iterator[Use]:
    """Only of a constant that stands as a bound or a term: a matrix and its entries share a letter by design."""
    rows = (getattr(part, "sides", getattr(part, "terms", ()))[1:] for part in tree.walk(node))
    for name in (name for row in rows for name in row if isinstance(name, tree.Name)):
        if len(name.letter) == 1 and name == tree.Name(name.letter):
            yield name, name.letter.lower(), plain(name.letter)


def _odd(notes: Notes, uses_in: Callable[[Node], Iterator[Use]]) -> Iterator[tuple[Statement, Node, str]]:
    uses = defaultdict(list)
    for statement in notes.flow.formulas:
        for part, thing, how in uses_in(statement.node):
            uses[thing].append((statement, part, how))
    for own in uses.values():
        ranked = Counter(how for _, _, how in own).most_common()
        if len(ranked) == 2 and ranked[0][1] >= _USUAL and ranked[1][1] == 1:
            statement, part, how = next(use for use in own if use[2] == ranked[1][0])
            yield statement, part, f"{how} here, and {ranked[0][0]} everywhere else"


def oddities(notes: Notes) -> Iterator[Loose]:
    written = Counter(name.letter for statement in notes.flow.statements for name in names.symbols(statement.node))
    for statement, part, message in (*_odd(notes, _starts), *_odd(notes, _arguments)):
        yield Loose(statement, part, "loose-notation", message)
    for statement, part, message in _odd(notes, _capitals):
        if written[getattr(part, "letter", "")] == 1:
            yield Loose(statement, part, "name-drift", message)
