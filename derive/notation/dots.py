"""What an author leaves to three dots: x_1 + ... + x_n is a sum, and (x_1, ..., x_n) a family."""

from dataclasses import replace
from fractions import Fraction
from functools import partial

from derive.notation import names
from derive.notation.binding import free_letters
from derive.read import tree
from derive.read.tree import Name, Node


def _renumbered(node: Node, old: Node, new: Node) -> Node:
    def change(part: Node) -> Node:
        if not isinstance(part, Name):
            return part
        below, above = (tuple(new if script == old else script for script in side) for side in (part.below, part.above))
        return replace(part, below=below, above=above)

    return names.rebuilt(node, change)


def general_term(first: list[Node], last: Node, letter: str) -> tuple[Node, Node] | None:
    """The term at a running index, and where that ends, if the first terms count up to the last."""
    for end in dict.fromkeys(script for name in names.symbols(last) for script in name.below + name.above):
        if all(term == _renumbered(last, end, tree.Number(Fraction(k))) != last for k, term in enumerate(first, 1)):
            return _renumbered(last, end, Name(letter)), end
    return None


def _unsigned(term: Node) -> Node:
    return term.term if isinstance(term, tree.Signed) and term.sign == "+" else term


def _as_sum(node: Node) -> Node:
    terms = [_unsigned(term) for term in node.terms] if isinstance(node, tree.Terms) else []
    gap = next((k for k, term in enumerate(terms[:-1]) if names.is_dots(term)), 0)
    used = {letter for name in names.symbols(node) for letter in names.indices(name)} if gap else set()
    letter = next(letter for letter in "ijklq" if letter not in used or letter == "q")
    for start in range(gap):
        if isinstance(node, tree.Terms) and (found := general_term(terms[start:gap], terms[gap + 1], letter)):
            where = (node.terms[start].span[0], node.terms[gap + 1].span[1])
            limit = tree.Relation((Name(letter), tree.Number(Fraction(1))), ("=",), span=where)
            total: Node = tree.Big("sum", (limit,), found[1], found[0], span=where)
            parts = (*node.terms[:start], tree.Signed("+", total, span=where) if start else total)
            parts += node.terms[gap + 2 :]
            return replace(node, terms=parts) if parts[1:] else total
    return node


def _over_pairs(part: Node, whole: Node) -> Node:
    """Σ_{i≠j} binds j as well, where the formula has no j outside it."""
    test = part.below[0] if isinstance(part, tree.Big) and len(part.below) == 1 else None
    if not isinstance(part, tree.Big) or not isinstance(test, tree.Relation) or test.signs not in (("!=",), ("<",)):
        return part
    pair = tuple(side for side in test.sides if side and names.index_letter(side) in free_letters(part.body))
    inside, everywhere = (sum(other == pair[-1] for other in tree.walk(n)) if pair else 0 for n in (part, whole))
    return replace(part, below=(*pair, test)) if len(pair) == 2 and inside == everywhere else part


def with_sums(node: Node) -> Node:
    if any(_over_pairs(part, node) is not part for part in tree.walk(node)):
        node = names.rebuilt(node, partial(_over_pairs, whole=node))
    return names.rebuilt(node, _as_sum) if any(map(names.is_dots, tree.walk(node))) else node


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
