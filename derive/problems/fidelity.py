"""The liberties that suit sloppy notes but not a problem that is to be solved. Each check refuses one kind."""

from collections.abc import Collection, Iterable

from derive.discourse.notes import Notes
from derive.discourse.statements import Statement
from derive.elaborate.scope import Context
from derive.elaborate.tensor import Dim, ShapeError, Unlowerable
from derive.notation import names
from derive.notation.binding import free_letters
from derive.notation.declarations import Declaration, declared_by, is_membership, size_name
from derive.problems.axes import length_of
from derive.problems.parts import defined_name, is_conic
from derive.read import tree
from derive.read.tree import Name, Node

_INDEX_LETTERS = set("ijk")
_NEAR = 4  # statements


def is_real_space(space: Node | None) -> bool:
    """R, R^n_+, R^d × R and the like."""
    if isinstance(space, tree.Product):
        return all(map(is_real_space, space.factors))
    if isinstance(space, tree.Power):
        return is_real_space(space.base)
    return isinstance(space, Name) and space.letter in ("R", "Re") and not space.below and set(space.marks) <= {"plus"}


def _keys(node: Node | None) -> set[str]:
    return set(map(names.key, names.symbols(node))) if node else set()


def check_quantifiers(relations: Iterable[tuple[Statement, Node]]) -> None:
    for statement, node in relations:
        if statement.link == "or" or "alternative" in statement.features:
            raise Unlowerable('it joins constraints by "or"', node)
        is_existential = "some" in statement.features
        if statement.link == "exists" or (is_existential and any(free_letters(node))):
            raise Unlowerable("a constraint holds only for some index", node)


def check_domains(notes: Notes, relations: Iterable[tuple[Statement, Node]], variables: Collection[str]) -> None:
    """No reading may drop the set in which a variable lies."""
    for _, node in relations:
        if not isinstance(node, tree.Relation) or not is_membership(node) or is_real_space(node.sides[-1]):
            continue
        if is_conic(notes, node) or any(declared.symmetric for declared in declared_by(node)):
            continue
        if confined := _keys(node.sides[0]).intersection(variables):
            raise Unlowerable(f"it confines {min(confined)} to a set that is not known", node)


def check_whole_numbers(notes: Notes, at: Statement, variables: Collection[str]) -> None:
    for key in variables:
        is_declared = any(d.discrete and not (d.signs or d.high) for d in notes.declarations(key, at, _NEAR))
        if is_declared or any("whole" in other.features for other in notes.mentions(key, at, 3 * _NEAR)):
            raise Unlowerable(f"it confines {key} to whole numbers")


def check_left_out(left_out: Iterable[tuple[Statement, Node]], variables: Collection[str], used: set[str]) -> None:
    """What was not taken as a constraint must be a fact about the data, or define something that is used."""
    for statement, node in left_out:
        keys, defined = _keys(node), defined_name(node)
        is_about_indices = bool((keys & _INDEX_LETTERS) - used)
        is_lagrangian = defined == ("L", True)
        if is_lagrangian or (is_membership(node) and not is_about_indices):
            continue
        if keys.intersection(variables):
            if defined is None or defined[0] not in used or defined[0] in variables:
                raise Unlowerable("one of its equations is neither a plain constraint nor a definition", node)
        elif is_about_indices or (any(free_letters(node)) and "only for" in statement.features):
            raise Unlowerable("a constraint holds on part of a range", node)


def check_ranges(ctx: Context) -> None:
    ends: dict[Dim, set[bool]] = {}
    for limit in ctx.limits:
        dim, length = limit.slot.dim, length_of(limit)
        is_confined = isinstance(limit.node, tree.Range) and limit.node.within is not None
        ends.setdefault(dim.root, set())
        if length:
            ends[dim.root].add(names.number(limit.first) == 0 and length == size_name(limit.last))
        if is_confined or (length and length != dim.name) or len(ends[dim.root]) > 1:
            raise Unlowerable(f"it runs over part of a range, or past the length {dim.name}", limit.node)


def check_lengths(ctx: Context, declared: dict[str, Declaration]) -> None:
    for key, declaration in declared.items():
        dims = ctx.opened[key].dims if key in ctx.opened else ()
        written = [size_name(node) for node in declaration.dimensions or ()]
        for dim, length in zip(reversed(dims), reversed(written), strict=False):
            if dim.name != length:
                raise ShapeError(f"{key} is declared with length {length}, and used with length {dim.name}")


def check_guessed(objective: Node, variables: Collection[str]) -> None:
    """With nothing under the min, either letter of x - a could be the data."""
    for part in tree.walk(objective):
        inside = part.body if isinstance(part, tree.Norm) else None
        if isinstance(inside, tree.Terms) and len(_keys(inside)) > 1 and _keys(inside).issubset(variables):
            raise Unlowerable("it does not say what the variables are: write them under the min", objective)


def check_bars(ctx: Context) -> None:
    if "bars" in ctx.traits:
        raise Unlowerable(r"|x| of a vector could be its norm or its entries: write \|x\| or |x_i|")
