"""An entry that breaks the pattern of a vector or matrix that is written with dots."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from derive.discourse.statements import Statement
from derive.notation import names
from derive.read import tree
from derive.read.grammar import unparse
from derive.read.tree import Name, Node
from derive.roles.steps import Loose

Cell = tuple[int, int, Node]


def _outline(node: Node) -> str:
    return unparse(names.rebuilt(node, lambda part: replace(part, below=()) if isinstance(part, Name) else part))


def _subscripts(node: Node) -> list[tuple[Node, ...]]:
    return [part.below for part in tree.walk(node) if isinstance(part, Name) and part.below]


def _odd_one(cells: list[Cell]) -> Node | None:
    outlines = Counter(_outline(node) for _, _, node in cells)
    usual, count = outlines.most_common(1)[0]
    odd = [node for _, _, node in cells if _outline(node) != usual]
    is_vector = len({row for row, _, _ in cells}) == 1 or len({column for _, column, _ in cells}) == 1
    # A vector may start or end with something else, such as an intercept, and a matrix may have its own diagonal.
    is_first = odd[:1] == [cells[0][2]] and _subscripts(odd[0]) == [(tree.Number(Fraction(1)),)]
    is_first = is_first and _subscripts(cells[1][2]) == [(tree.Number(Fraction(2)),)]
    is_inside = not is_vector or (len(odd) == 1 and (is_first or odd[0] not in (cells[0][2], cells[-1][2])))
    if odd:
        return odd[0] if count >= 2 * len(odd) and len(odd) < 3 and is_inside and all(map(_subscripts, odd)) else None
    for place in range(0 if is_vector else len(_subscripts(cells[0][2]))):
        for axis in (0, 1):
            marks = [((row, column)[axis], _subscripts(node)[place]) for row, column, node in cells]
            counts = Counter(marks)
            strays = [cell[2] for cell, mark in zip(cells, marks, strict=True) if counts[mark] == 1]
            if len(strays) == 1 and len(counts) == len({line for line, _ in marks}) + 1:
                return strays[0]
    return None


def pattern_slips(statement: Statement) -> Iterator[Loose]:
    for part in tree.walk(statement.node):
        rows = part.rows if isinstance(part, tree.Matrix) else (part.items,) if isinstance(part, tree.Group) else ()
        cells = [(r, c, node) for r, row in enumerate(rows) for c, node in enumerate(row)]
        shown = [cell for cell in cells if not names.is_dots(cell[2])]
        is_uniform = len({len(_subscripts(node)) for _, _, node in shown}) == 1
        if len(cells) > len(shown) > 2 and is_uniform and (odd := _odd_one(shown)):
            yield Loose(statement, odd, "loose-notation", "this entry breaks the pattern of the others")
