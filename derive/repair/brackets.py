"""Edits that put in, take out or move a bracket."""

from collections.abc import Iterator

from derive.notation import names
from derive.read import tree
from derive.read.tree import Node
from derive.repair.splices import Edit, Splice, after, before, edit
from derive.repair.terms import Term, factors_of, flipped, parts, terms_of


def _closing(node: Node) -> Iterator[Node]:
    """The node and all that ends with it, from the outside in."""
    yield node
    if isinstance(node, tree.Signed):
        yield from _closing(node.term)
    elif isinstance(node, tree.Product):
        yield from _closing(node.factors[-1])
    elif isinstance(node, tree.Big):
        yield from _closing(node.body)


def _is_bracket(node: Node) -> bool:
    return isinstance(node, tree.Group) and len(node.items) == 1


def _ends(group: Node) -> tuple[Splice, Splice]:
    """The removal of a group's opening and of its closing bracket."""
    assert isinstance(group, tree.Group)
    inside = group.items[0].span
    return Splice(group.span[0], inside[0], ""), Splice(inside[1], group.span[1], "")


def _enclosed(text: str, first: Node, last: Node) -> tuple[Splice, Splice]:
    inside = text[first.span[0] : last.span[1]]
    is_tall = any(command in inside for command in (r"\left", r"\sum", r"\frac")) and "\\\\" not in inside
    opener, closer = (r"\left( ", r" \right)") if is_tall and "&" not in inside else ("(", ")")
    return before(first, opener), after(last, closer)


def _signs_kept_or_turned(text: str, moved: Edit, terms: list[Term]) -> Iterator[Edit]:
    """A term that crosses a bracket may have been meant with either sign."""
    yield moved
    yield moved + edit(0.05, *(flipped(text, term) for term in terms))


def _taken_in(text: str, term: Term, rest: list[Term]) -> Iterator[Edit]:
    """The terms that follow, put under the term's last bracket, under its sum, or behind some of its factors."""
    for taken in (rest[:count] for count in sorted({1, len(rest)})):
        last = taken[-1].node
        for part in _closing(term.node):
            if _is_bracket(part):
                closer = _ends(part)[1]
                moved = edit(1.3, closer, after(last, text[closer.start : closer.end]))
                yield from _signs_kept_or_turned(text, moved, taken)
            elif isinstance(part, tree.Big) and not _is_bracket(part.body):
                yield from _signs_kept_or_turned(text, edit(1.5, *_enclosed(text, part.body, last)), taken)
            elif isinstance(part, tree.Product):
                for factor in part.factors[1:4]:
                    if not (_is_bracket(factor) and factor is part.factors[-1]):
                        yield edit(1.4, *_enclosed(text, factor, last))


def _let_out(text: str, group: Node) -> Iterator[Edit]:
    assert isinstance(group, tree.Group)
    inside = terms_of(group.items[0])
    opener, closer = _ends(group)
    if len(inside) > 1:
        yield edit(1.55, opener, closer)
        # Around one product the brackets would be idle.
        bracket = after(inside[-2].node, text[closer.start : closer.end]) if len(inside) > 2 else opener
        yield from _signs_kept_or_turned(text, edit(1.45, closer, bracket), inside[-1:])
    others = factors_of(inside[0].body)[1:]
    if len(inside) > 1 and others:
        yield edit(1.45, opener, before(others[0], text[opener.start : opener.end]))


def bracket_edits(text: str, formula: Node) -> Iterator[Edit]:
    for part in parts(formula):
        if isinstance(part, tree.Terms):
            row = terms_of(part)
            for k, term in enumerate(row[:-1]):
                yield from _taken_in(text, term, row[k + 1 :])
        elif isinstance(part, tree.Product) and not names.head(part):
            for factor, group in zip(part.factors, part.factors[1:], strict=False):
                if _is_bracket(group) and isinstance(names.bare(group), tree.Terms):
                    opener = _ends(group)[0]
                    gap = Splice(opener.start, opener.end, " " * (factor.span[1] == opener.start))
                    yield edit(1.45, before(factor, text[opener.start : opener.end]), gap)
        if isinstance(part, tree.Product | tree.Big | tree.Signed):
            last = part.factors[-1] if isinstance(part, tree.Product) else list(tree.children(part))[-1]
            if _is_bracket(last):
                yield from _let_out(text, last)


def without_factor(product: tree.Product, position: int) -> Iterator[Edit]:
    """A factor dropped, with the brackets that only it needed."""
    factor = product.factors[position]
    if position + 1 == len(product.factors):
        yield edit(0, Splice(product.factors[position - 1].span[1], factor.span[1], ""))
        return
    following = product.factors[position + 1]
    gone = Splice(factor.span[0], following.span[0], "")
    if len(product.factors) == 2 and _is_bracket(following):
        yield edit(0, gone, *_ends(following))
    yield edit(0.01, gone)
