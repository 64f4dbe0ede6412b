"""What the notes declare of their symbols: shapes, signs, bounds."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal

from derive.algebra.quantity import Bound
from derive.notation import names
from derive.read import tree
from derive.read.tree import Name, Node

Definiteness = Literal["", "positive", "semi"]
_CONES: tuple[Definiteness, ...] = ("", "semi", "positive")  # S, S_+ and S_++
_FLIPPED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


@dataclass(frozen=True)
class Declaration:
    name: Name
    dimensions: tuple[Node, ...] | None = None  # of the axes that its indices leave
    signs: bool = False
    low: Bound | None = None
    high: Bound | None = None
    definite: Definiteness = ""
    symmetric: bool = False
    discrete: bool = False  # it takes only some values, such as the integers


def size_name(node: Node | None) -> str:
    """A size as text: "n", "2", "d-r"."""
    if isinstance(node, Name):
        return names.whole_key(node)
    if isinstance(node, tree.Number):
        return str(node.value)
    if isinstance(node, tree.Signed):
        return node.sign + size_name(node.term)
    return "".join(map(size_name, tree.children(node))) if node else ""


def _dimensions(exponent: Node) -> tuple[Node, ...]:
    exponent = names.bare(exponent)
    if isinstance(exponent, tree.Product) and all(joint == "times" for joint in exponent.joints):
        return tuple(factor for factor in exponent.factors if names.number(factor) != 1)
    return (exponent,)


def _are_signs(node: Node) -> bool:
    if isinstance(node, tree.Signed):
        return node.sign == "±" and names.number(node.term) == 1
    if not isinstance(node, tree.Group) or node.brackets != "{}":
        return False
    return {names.number(item) for item in node.items} == {-1, 1} or all(map(_are_signs, node.items))


def membership(name: Name, space: Node) -> Declaration | None:
    """What `name ∈ space` declares."""
    dimensions: tuple[Node, ...] = ()
    if isinstance(space, tree.Power):
        dimensions = _dimensions(space.exponent)
        space = space.base
    declared = Declaration(name, dimensions)
    if _are_signs(space):
        return replace(
            declared, signs=True, discrete=True, dimensions=dimensions if dimensions or names.indices(name) else None
        )
    if isinstance(space, tree.Group) and len(space.items) == 2 and space.brackets != "{}":
        low, high = map(names.number, space.items)
        low = None if low is None else Bound(low, space.brackets[0] == "(")
        high = None if high is None else Bound(high, space.brackets[1] == ")")
        return replace(declared, low=low, high=high, dimensions=dimensions or None)
    if isinstance(space, tree.Group) and {names.number(item) for item in space.items} == {0, 1}:
        return replace(
            declared, low=Bound(Fraction(0)), high=Bound(Fraction(1)), discrete=True, dimensions=dimensions or None
        )
    if not isinstance(space, Name):
        return None
    pluses = space.marks.count("plus")
    if space.letter == "R":
        return replace(declared, low=Bound(Fraction(0), pluses > 1) if pluses else None)
    if space.letter in ("Z", "N") and space.font == "bb":
        return replace(declared, discrete=True)
    if space.letter == "S" and len(dimensions) == 1:
        return replace(declared, dimensions=dimensions * 2, symmetric=True, definite=_CONES[min(pluses, 2)])
    return None


def _subjects(side: Node | None) -> list[Name]:
    """The symbols that a side names. In `x_1, ..., x_n` that is the family x_i."""
    items = names.listed(side) if side else ()
    if any(map(names.is_dots, items)) and isinstance(items[-1], Name):
        others = [item for item in items if isinstance(item, Name) and item.letter != items[-1].letter]
        return [*others, names.family(items[-1])]
    return [item for item in items if isinstance(item, Name)]


def listed_range(node: Node) -> tree.Range | None:
    """The range of a family that is written as {x_i}_{i=1}^N."""
    if isinstance(node, tree.Power) and isinstance(node.base, tree.Subscript):
        start = node.base.indices[0]
        if isinstance(start, tree.Relation) and start.signs == ("=",) and isinstance(start.sides[0], Name):
            return tree.Range((start.sides[0],), start.sides[1], node.exponent, span=node.span)
    return None


def _paired(members: Node | None, space: Node) -> Iterator[Declaration]:
    """What `(x_i, y_i) ∈ X × Y` or `{x_i}_{i=1}^N ⊂ X` declares."""
    while isinstance(members, tree.Power | tree.Subscript):
        members = members.base
    while isinstance(members, tree.Group) and len(members.items) == 1:
        members = members.items[0]
    items = members.items if isinstance(members, tree.Group) else (members,)
    spaces = space.factors if isinstance(space, tree.Product) else (space,)
    if len(items) == len(spaces):
        for item, own in zip(items, spaces, strict=True):
            if isinstance(item, Name) and names.indices(item) and (declared := membership(item, own)):
                yield declared


def declared_by(node: Node) -> Iterator[Declaration]:
    if not isinstance(node, tree.Relation):
        return
    for k, sign in enumerate(node.signs):
        left, right = node.sides[k], node.sides[k + 1]
        if left is None or right is None:
            continue
        if sign == "subset" or (sign == "in" and isinstance(left, tree.Group)):
            yield from _paired(left, right)
        elif sign == "in":
            subject = node.sides[0] if set(node.signs[:k]) <= {"=", ":="} else left
            yield from filter(None, (membership(name, right) for name in _subjects(subject)))
        elif sign == "=" and _are_signs(right):
            yield from (Declaration(name, signs=True) for name in _subjects(left))
        elif sign == "succ" and names.number(right) == 0:
            yield from (Declaration(name, definite="positive") for name in _subjects(left))
        elif sign in _FLIPPED:
            if names.number(left) is not None:
                left, sign, right = right, _FLIPPED[sign], left
            if (value := names.number(right)) is not None:
                bound = Bound(value, len(sign) == 1)
                for name in _subjects(left):
                    yield Declaration(name, low=bound) if sign[0] == ">" else Declaration(name, high=bound)


def is_membership(node: Node) -> bool:
    """Whether the node says no more than which space, or which signs, a symbol lies in."""
    if not isinstance(node, tree.Relation) or node.signs[-1] != "in":
        return False
    space = node.sides[-1]
    space = space.base if isinstance(space, tree.Power) else space
    return not (isinstance(space, tree.Group) and space.brackets != "{}")
