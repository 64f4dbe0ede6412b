"""What the sums, minima and maxima of a formula bind."""

from dataclasses import replace

from derive.notation import names
from derive.read import tree
from derive.read.tree import Name, Node

EQUALS = ("=", ":=", "=:")
INEQUALITIES = ("<", "<=", ">", ">=", "succ", "prec")
_LEAST = ("min", "inf", "argmin")


def sides_of(node: Node) -> list[Node]:
    return [side for side in node.sides if side is not None] if isinstance(node, tree.Relation) else [node]


def is_equation(node: Node) -> bool:
    return isinstance(node, tree.Relation) and set(node.signs) <= set(EQUALS)


def is_answer(node: Node) -> bool:
    """x* = 3, or (x, y) = (1, 2): it gives numbers to names."""
    sides = sides_of(node)
    if not is_equation(node) or len(sides) != 2 or names.symbols(sides[1]):
        return False
    return all(map(names.head, sides[0].items if isinstance(sides[0], tree.Group) else sides[:1]))


@tree.remembered
def written_letters(big: tree.Big) -> tuple[str, ...]:
    letters: list[str | None] = []
    for item in big.below:
        if isinstance(item, tree.Range):
            letters += map(names.index_letter, item.indices)
            continue
        subject = item.sides[0] if isinstance(item, tree.Relation) else item
        if isinstance(item, tree.Relation) and names.number(subject) is not None:
            subject = item.sides[1]
        parts = subject.factors if isinstance(subject, tree.Product) else names.listed(subject) if subject else ()
        for part in parts:
            own = names.index_letter(part)
            letters += [own] if own else names.indices(part) if isinstance(part, Name) and not letters else ()
    return tuple(dict.fromkeys(filter(None, letters)))


def free_letters(node: Node, bare_sums_bind: bool = True) -> list[str]:
    """The index letters that no sum within the node binds."""
    if isinstance(node, Name):
        nested = [part for part in node.below if isinstance(part, Name)]  # the i of w_{y_i}
        return [*names.indices(node), *(letter for part in nested for letter in names.indices(part))]
    if isinstance(node, tree.Big):
        bound = written_letters(node)
        if not bound and bare_sums_bind and node.operator == "sum":
            return []
        return [letter for letter in free_letters(node.body, bare_sums_bind) if letter not in bound]
    if isinstance(node, tree.Subscript):
        return [*free_letters(node.base, bare_sums_bind), *filter(None, map(names.index_letter, node.indices))]
    parts = () if isinstance(node, tree.Range) else tree.children(node)
    return [letter for part in parts for letter in free_letters(part, bare_sums_bind)]


@tree.remembered
def bound_letters(node: Node) -> frozenset[str]:
    """The letters over which some sum or product in the node runs."""
    sums = (part for part in tree.walk(node) if isinstance(part, tree.Big) and part.operator in ("sum", "prod"))
    return frozenset(letter for part in sums for letter in written_letters(part))


def runs_over_index(big: tree.Big) -> bool:
    if any(isinstance(item, tree.Range) and item.within is None for item in big.below):
        return True
    used = {letter for name in names.symbols(big.body) for letter in names.indices(name)}
    first = big.below[0] if big.below else None
    if isinstance(first, tree.Range):
        return any(names.index_letter(index) in used for index in first.indices)
    if isinstance(first, tree.Relation) and first.signs == ("=",) and names.number(first.sides[1]) is not None:
        is_label = isinstance(first.sides[0], Name) and bool(names.indices(first.sides[0]))
        return is_label or names.index_letter(first.sides[0] or first) in used
    first = first.sides[0] if isinstance(first, tree.Relation) else first
    return first is not None and names.index_letter(first) in used


def unwrapped(node: Node) -> tuple[tuple[tree.Big, ...], Node]:
    """The minima and maxima over variables in front of a node, and what they act on."""
    wrappers: list[tree.Big] = []
    while True:
        inner = names.bare(node)
        if isinstance(inner, tree.Group) and len(inner.items) == 1 and wrappers:
            inner = inner.items[0]
        if not isinstance(inner, tree.Big) or inner.operator in ("sum", "prod") or runs_over_index(inner):
            return tuple(wrappers), inner if wrappers else node
        wrappers.append(inner)
        node = inner.body


def sense_of(big: tree.Big) -> str:
    return "min" if big.operator in _LEAST else "max"


def variables_under(below: tuple[Node, ...]) -> tuple[Name, ...]:
    found: list[Node] = []
    for item in below:
        if isinstance(item, tree.Relation):
            middle = item.sides[1 if names.number(item.sides[0]) is not None else 0]
            item = middle or item
        if isinstance(item, tree.Range):
            found += item.indices
        else:
            found += item.items if isinstance(item, tree.Listing | tree.Group) else [item]
    found = [node.base if isinstance(node, tree.Power) else node for node in found]
    listed: list[Name] = []
    for before, node in zip([None, *found], found, strict=False):
        if isinstance(node, Name) and names.is_dots(before):
            listed = [*(name for name in listed if name.letter != node.letter), names.family(node)]
        elif isinstance(node, Name):
            listed.append(node)
    return tuple(listed)


def relations_under(big: tree.Big) -> list[tree.Relation]:
    """The conditions under a min or max. `α_1, ..., α_n ≥ 0` is said of the whole family."""
    found = []
    for before, item in zip((None, *big.below), big.below, strict=False):
        if isinstance(item, tree.Range) and item.within is not None:
            found += [tree.Relation((index, item.within), ("in",), span=item.span) for index in item.indices]
        elif isinstance(item, tree.Relation) and names.is_dots(before) and isinstance(item.sides[0], Name):
            found.append(replace(item, sides=(names.family(item.sides[0]), *item.sides[1:])))
        elif isinstance(item, tree.Relation):
            found.append(item)
    return found


def _closing_sum(term: Node) -> tree.Big | None:
    if isinstance(term, tree.Signed):
        return _closing_sum(term.term)
    if isinstance(term, tree.Product):
        return _closing_sum(term.factors[-1])
    return term if isinstance(term, tree.Big) and term.operator == "sum" else None


def _absorbing(term: Node, extra: Node) -> Node:
    """The term with `extra` moved under its closing sum."""
    if isinstance(term, tree.Signed):
        return replace(term, term=_absorbing(term.term, extra))
    if isinstance(term, tree.Product):
        return replace(term, factors=(*term.factors[:-1], _absorbing(term.factors[-1], extra)))
    assert isinstance(term, tree.Big)
    body = term.body.terms if isinstance(term.body, tree.Terms) else (term.body,)
    return replace(term, body=tree.Terms((*body, extra), span=(term.body.span[0], extra.span[1])))


def with_sums_extended(node: tree.Terms, taken: set[str]) -> list[Node]:
    """A sum ends at the next sign, unless the terms after it go on using its index. `taken` are in use outside."""
    found: list[Node] = []
    for term in node.terms:
        before = _closing_sum(found[-1]) if found else None
        letters = set(written_letters(before)) - taken if before else set()
        if letters and (letters - {letter for earlier in found for letter in free_letters(earlier)}) & set(
            free_letters(term)
        ):
            found[-1] = _absorbing(found[-1], term)
        else:
            found.append(term)
    return found
