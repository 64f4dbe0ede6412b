"""Slips that show in a formula's own pattern, whatever its symbols mean."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from derive.algebra.printing import plain
from derive.check.judgement import Judgement
from derive.interpret import names
from derive.interpret.definitions import general_entry
from derive.interpret.statements import Flow, Statement
from derive.interpret.sums import free_letters, written_letters
from derive.interpret.symbols import FEATURE_MAPS
from derive.read import tree
from derive.read.tree import Name, Node

_NEARBY = 8  # statements


def _idle_index(flow: Flow, statement: Statement, big: tree.Big) -> str:
    """Σ_i ξ, where the formulas around it have ξ_i."""
    letters = written_letters(big)
    if big.operator != "sum" or len(letters) != 1 or letters[0] in free_letters(big.body, False):
        return ""
    near = flow.around(statement, _NEARBY, _NEARBY)
    indexed = {names.key(name) for other in near for name in names.symbols(other.node) if names.indices(name)}
    bare = [name for name in names.symbols(big.body) if names.key(name) in indexed and not names.indices(name)]
    computed = any("?" in names.key(name) for name in names.symbols(big.body))
    if not bare or computed or any(names.index_letter(name) == letters[0] for name in names.symbols(big.body)):
        return ""
    return f"the sum runs over {letters[0]}, and {plain(names.spelling(bare[0]))} in it has no index"


def _broken_family(group: tree.Group) -> str:
    """(ξ_1, x_2, ..., x_n)."""
    members = [item for item in group.items if not names.is_dots(item)]
    if len(members) == len(group.items) or not all(isinstance(m, Name) and len(m.below) == 1 for m in members):
        return ""
    scripts = [member.below[0] for member in members if isinstance(member, Name)]
    counts_up = [names.number(script) for script in scripts[:-1]] == list(range(1, len(scripts)))
    letters = {member.letter for member in members if isinstance(member, Name)}
    return "the list changes its letter on the way" if counts_up and len(letters) > 1 else ""


def _bare_feature_map(product: tree.Product) -> str:
    for first, second in zip(product.factors, product.factors[1:], strict=False):
        is_map = isinstance(first, Name) and first.letter in FEATURE_MAPS and not names.indices(first)
        if is_map and isinstance(second, Name) and second.letter == "x" and names.indices(second):
            return "the argument of the feature map lacks its brackets"
    return ""


def _number_for_index(flow: Flow, statement: Statement) -> str:
    """1 = 1, ..., n."""
    node, following = statement.node, flow.statements[statement.number + 1 : statement.number + 3]
    is_numbers = isinstance(node, tree.Relation) and all(names.number(side) is not None for side in node.sides)
    dotted = any(other.math is statement.math and any(map(names.is_dots, tree.walk(other.node))) for other in following)
    return "a number stands where the range needs its index" if is_numbers and dotted else ""


def _letter_for_zero(flow: Flow, statement: Statement, name: Name) -> str:
    """β_o beside β_0."""
    if name.below != (Name("o"),):
        return ""
    near = (
        other
        for s in flow.around(statement, _NEARBY, _NEARBY)
        for other in tree.walk(s.node)
        if isinstance(other, Name)
    )
    has_zero = any(other.letter == name.letter and [names.number(n) for n in other.below] == [0] for other in near)
    return "the letter o is read as the digit 0" if has_zero else ""


def _other_index(statement: Statement) -> str:
    """ξ_i ≥ 0 for n = 1, ..., N."""
    own = set(free_letters(statement.node))
    inside = [span for span in statement.ranges[:1] if statement.range_follows]
    ranged = {names.index_letter(index) for span in inside for index in span.indices if span.last}
    if (
        len(own) != 1
        or len(ranged) != 1
        or own == ranged
        or any(own & set(map(names.index_letter, s.indices)) for s in statement.ranges)
    ):
        return ""
    return f"its index is {own.pop()}, and the range beside it is for {ranged.pop()}"


def _renumbered(entry: Node, row: Node, column: Node, last: Node) -> Node:
    """The top right entry of a matrix, with its 1 and its n replaced."""

    def change(part: Node) -> Node:
        if not isinstance(part, Name):
            return part
        below, above = (
            [row if names.number(n) == 1 else column if n == last else n for n in s] for s in (part.below, part.above)
        )
        return replace(part, below=tuple(below), above=tuple(above))

    return names.rebuilt(entry, change)


def _off_pattern(matrix: tree.Matrix) -> Iterator[Node]:
    """The entries of a square matrix with dots that do not follow the pattern of the rest."""
    rows, corner = matrix.rows, matrix.rows[0][-1]
    scripts = {n for name in names.symbols(corner) for n in name.below + name.above if names.number(n) != 1}
    if (
        len(rows) < 3
        or len(scripts) != 1
        or general_entry(matrix) is None
        or any(len(row) != len(rows[0]) for row in rows)
    ):
        return
    if any((names.number(n) or 0) > 9 for name in names.symbols(matrix) for n in name.below):
        return  # k_{11} may be one number or two
    last = scripts.pop()
    labels = [[*(tree.Number(Fraction(k)) for k in range(1, count)), last] for count in (len(rows), len(rows[0]))]
    entries = [(e, r, c) for row, r in zip(rows, labels[0], strict=True) for e, c in zip(row, labels[1], strict=True)]
    written = [(entry, _renumbered(corner, r, c, last)) for entry, r, c in entries if not names.is_dots(entry)]
    odd = [entry for entry, expected in written if entry != expected]
    yield from odd if 2 * len(odd) < len(written) else ()


def typos(flow: Flow, statement: Statement) -> Iterator[Judgement]:
    found: list[tuple[Node, str]] = [(statement.node, _number_for_index(flow, statement))]
    found.append((statement.node, _other_index(statement)))
    for node in tree.walk(statement.node):
        if isinstance(node, Name):
            found.append((node, _letter_for_zero(flow, statement, node)))
        if isinstance(node, tree.Big):
            found.append((node, _idle_index(flow, statement, node)))
        elif isinstance(node, tree.Group):
            found.append((node, _broken_family(node)))
        elif isinstance(node, tree.Matrix):
            found += [(entry, "this entry breaks the pattern of the others") for entry in _off_pattern(node)]
        elif isinstance(node, tree.Product):
            found.append((node, _bare_feature_map(node)))
    return (Judgement(statement, node, "warning", "loose-notation", message) for node, message in found if message)
