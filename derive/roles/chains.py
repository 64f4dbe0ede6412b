"""The sides of a relation, with those of the formulas above that it continues."""

from dataclasses import dataclass

from derive.notation import names
from derive.notation.binding import is_equation, sides_of
from derive.read import tree
from derive.read.tree import Node
from derive.roles.case import Case

_LONGEST = 12  # formulas


@dataclass(frozen=True)
class Chain:
    sides: tuple[Node, ...]
    signs: tuple[str, ...]
    first: int = 0  # the sides before this one belong to earlier formulas


def chain_of(case: Case, node: Node) -> Chain | None:
    """None where it starts with a sign and nothing above can be its first side."""
    if not isinstance(node, tree.Relation):
        return Chain((node,), ())
    while node.signs[0] == ":" and len(node.signs) > 1:  # a label, as in ∂L/∂b: ...
        node = tree.Relation(node.sides[1:], node.signs[1:], node.curly, span=node.span)
    sides, signs, own = sides_of(node), list(node.signs), len(sides_of(node))
    above = case.notes.flow.before(case.statement, _LONGEST)
    # A side condition in a row is no link of the chain that runs down the rows.
    above = [
        other for other in above if other.math is not case.statement.math or "side condition" not in other.features
    ]
    current: Node = node
    while isinstance(current, tree.Relation) and current.sides[0] is None:
        if not above or isinstance(current := above.pop().node, tree.Unreadable):
            return None
        if isinstance(current, tree.Relation) and names.number(current.sides[-1]) == 0 and names.symbols(sides[0]):
            return None  # nothing is worked out from a zero: the row above was a remark
        sides, signs = sides_of(current) + sides, list(getattr(current, "signs", ())) + signs
    return Chain(tuple(sides), tuple(signs), len(sides) - own)


def _multiplied_out(side: Node) -> Node:
    """A matrix of blocks times a stack, as a stack."""
    match getattr(side, "factors", ()):
        case (tree.Matrix() as blocks, tree.Matrix() as stack) if any(
            n.letter.isupper() for n in names.symbols(blocks)
        ):
            if {len(row) for row in blocks.rows} == {len(stack.rows)} and {len(row) for row in stack.rows} == {1}:
                return tree.Matrix(tuple((_row_times(row, stack),) for row in blocks.rows), span=side.span)
    return side


def _row_times(row: tuple[Node, ...], stack: tree.Matrix) -> Node:
    pairs = ((block, part) for block, (part,) in zip(row, stack.rows, strict=True) if names.number(block) != 0)
    terms = (tree.Product((block, tree.Group((part,))), ("dot",), span=block.span) for block, part in pairs)
    return tree.Terms(tuple(terms), span=(row[0].span[0], row[-1].span[1]))


def stacked(node: Node) -> list[tree.Relation]:
    """The rows of an equation between stacks of blocks, such as (∂L/∂x; ∂L/∂β) = (...; ...) = 0."""
    if not is_equation(node):
        return []
    sides = [_multiplied_out(names.bare(side)) for side in sides_of(node)]
    stacks = [side for side in sides if isinstance(side, tree.Matrix) and all(len(row) == 1 for row in side.rows)]
    zeros = [side for side in sides if names.number(side) == 0]
    others = [
        side
        for side in sides
        if side not in stacks + zeros and not isinstance(side, tree.Derivative) and not names.head(side)
    ]
    has_dots = any(names.is_dots(row[0]) for stack in stacks for row in stack.rows)
    if len(stacks) + len(zeros) < 2 or others or has_dots or len({len(stack.rows) for stack in stacks}) != 1:
        return []
    if len(stacks) == 1 and any(isinstance(side, tree.Derivative) for side in sides):
        return []
    rows = [(*(stack.rows[k][0] for stack in stacks), *zeros) for k in range(len(stacks[0].rows))]
    return [
        tree.Relation(row, ("=",) * (len(row) - 1), span=(row[0].span[0], row[len(stacks) - 1].span[1])) for row in rows
    ]
