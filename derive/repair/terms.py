"""The terms of a formula, and edits of their signs, numbers and relations."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from derive.notation import names
from derive.notation.binding import unwrapped
from derive.read import tree
from derive.read.tree import Name, Node
from derive.repair.splices import Edit, Span, Splice, after, before, edit, instead

_SIGN = re.compile(r"[-+−–]")
_EXTREMUM = re.compile(r"min|max|inf|sup|Min|Max")
_OPPOSITE = {"min": "max", "max": "min", "inf": "sup", "sup": "inf", "Min": "Max", "Max": "Min"}
_RELATION = re.compile(r"\\(?:[lg]eq?(?:q|slant)?|(?:prec|succ)eq|[lg]t)(?![A-Za-z])|[<>]=?|[=≤≥]")
_ORDER = re.compile(r"_\s*(?:\{[^{}]*\}|\\[A-Za-z]+|.)$")
_SPELT = {"<=": r"\le", ">=": r"\ge"}
_CURLY = {"<=": r"\preceq", ">=": r"\succeq"}
# For each sign, those that may have been meant, and the cost.
_MEANT = {
    "<=": {">=": 0.9, "=": 1.7},
    ">=": {"<=": 0.9, "=": 1.7},
    "<": {"<=": 0.9, ">": 1.2, ">=": 1.7, "=": 1.8},
    ">": {">=": 0.9, "<": 1.2, "<=": 1.7, "=": 1.8},
    "=": {">=": 2.0, "<=": 2.0},
}


def parts(node: Node) -> Iterator[Node]:
    """The node and the values in it: no indices, limits or exponents, and nothing that is differentiated."""
    yield node
    if isinstance(node, tree.Big):
        yield from parts(node.body)
    elif isinstance(node, tree.Power | tree.Subscript):
        yield from parts(node.base)
    elif not isinstance(node, Name | tree.Derivative | tree.Range):
        for child in tree.children(node):
            yield from parts(child)


@dataclass(frozen=True)
class Term:
    """One term of a sum, or a formula that has only one."""

    node: Node  # with its sign
    previous: Node | None = None
    following: Node | None = None

    @property
    def body(self) -> Node:
        return self.node.term if isinstance(self.node, tree.Signed) else self.node

    @property
    def factors(self) -> tuple[Node, ...]:
        return factors_of(self.body)

    @property
    def negative(self) -> bool:
        return isinstance(self.node, tree.Signed) and self.node.sign == "-"


def factors_of(node: Node) -> tuple[Node, ...]:
    return node.factors if isinstance(node, tree.Product) else (node,)


def terms_of(node: Node) -> list[Term]:
    row = node.terms if isinstance(node, tree.Terms) else (node,)
    return [Term(*three) for three in zip(row, (None, *row), (*row[1:], None), strict=False)]


def all_terms(formula: Node) -> list[Term]:
    """The formula's own terms, then those within brackets."""
    formula = unwrapped(formula)[1]
    found = terms_of(formula)
    for part in parts(formula):
        if isinstance(part, tree.Terms) and part is not formula:
            found += terms_of(part)
        elif isinstance(part, tree.Group | tree.Cases | tree.Call):
            found += [Term(child) for child in tree.children(part) if isinstance(child, tree.Signed)]
        if isinstance(part, tree.Cases):
            found += [Term(value) for value in part.values if isinstance(value, tree.Special)]
    return found


def start_of(text: str, node: Node) -> int:
    r"""Where a term starts, an `\underbrace` or a colour around it included."""
    wrapper = re.search(r"\\(?:(?:under|over)brace|boxed|textcolor\{\w+\})\s*\{\s*$", text[: node.span[0]])
    return wrapper.start() if wrapper else node.span[0]


def past_spaces(text: str, position: int) -> int:
    return len(text) - len(text[position:].lstrip(" "))


def flipped(text: str, term: Term) -> Splice:
    sign = _SIGN.search(text, *term.node.span) if isinstance(term.node, tree.Signed) else None
    if sign is None:
        start = start_of(text, term.node)
        return Splice(start, start, "-")
    if term.negative and term.previous is None:
        return Splice(sign.start(), past_spaces(text, sign.end()), "")
    return Splice(*sign.span(), "+" if term.negative else "-")


def dropped(text: str, term: Term) -> Splice | None:
    start, end = term.node.span
    if term.previous is not None:
        return Splice(len(text[:start].rstrip(" ")), end, "")
    if not isinstance(term.following, tree.Signed):
        return None
    end = term.following.span[0]
    return Splice(start_of(text, term.node), past_spaces(text, end + 1) if term.following.sign == "+" else end, "")


def _spelt(number: Fraction) -> str:
    return str(number) if number.denominator == 1 else rf"\frac{{{number.numerator}}}{{{number.denominator}}}"


def _plain_number(node: Node) -> Fraction | None:
    if isinstance(node, tree.Quotient) and isinstance(node.top, tree.Number) and isinstance(node.bottom, tree.Number):
        return node.top.value / node.bottom.value if node.bottom.value else None
    return node.value if isinstance(node, tree.Number) and not node.bold else None


def _with_coefficient(text: str, node: Node, number: Fraction) -> list[Splice]:
    """Makes `number` the number in front of a product."""
    first, *rest = factors_of(node)
    if _plain_number(first) is None:
        return [] if number == 1 else [before(first, _spelt(number) + " " * (number.denominator != 1), printed=True)]
    if number == 1 and rest:
        return [Splice(first.span[0], start_of(text, rest[0]), "")]
    if isinstance(first, tree.Quotient) and 1 < number.denominator < 10 and number.numerator < 10:
        digits = (first.top, number.numerator), (first.bottom, number.denominator)
        return [instead(old, str(new)) for old, new in digits if names.number(old) != new]
    return [] if number == _plain_number(first) else [instead(first, _spelt(number))]


def coefficient(node: Node) -> Fraction:
    return _plain_number(factors_of(node)[0]) or Fraction(1)


def scaled(text: str, term: Term, by: Fraction) -> Edit | None:
    """The term times a number: with its sign flipped, its coefficient changed, or dropped altogether."""
    if by == 0:
        splice = dropped(text, term)
        return edit(2.5, splice) if splice else None
    # A written sign is likelier to be wrong than a minus to be missing.
    sign = edit(1 if isinstance(term.node, tree.Signed) else 1.05, flipped(text, term)) if by < 0 else edit(0)
    if abs(by) == 1:
        return sign
    first, number = term.factors[0], coefficient(term.body) * abs(by)
    cost = 1.15 if number == 1 else 1.2 if abs(by) in (2, Fraction(1, 2)) else 1.9
    if not isinstance(first, tree.Quotient) or _plain_number(first) is not None:
        return sign + edit(cost, *_with_coefficient(text, term.body, number))
    number = coefficient(first.top) / coefficient(first.bottom) * abs(by)
    if number.denominator == 1 and _plain_number(first.bottom) is not None and not isinstance(first.top, tree.Terms):
        frame = Splice(first.span[0], first.top.span[0], ""), Splice(first.top.span[1], first.span[1], "")
        return sign + edit(cost, *frame, *_with_coefficient(text, first.top, number))
    top = _with_coefficient(text, first.top, Fraction(number.numerator))
    return sign + edit(cost, *top, *_with_coefficient(text, first.bottom, Fraction(number.denominator)))


def sign_edits(text: str, formula: Node) -> Iterator[Edit]:
    """Every sign of one sum turned at once. The signs of single terms are the search's own first step."""
    for part in parts(formula):
        if isinstance(part, tree.Terms):
            yield edit(1.6, *(flipped(text, term) for term in terms_of(part)))


def _is_matrix(factor: Node) -> bool:
    base = factor.base if isinstance(factor, tree.Power | tree.Transpose) else factor
    return isinstance(base, Name) and base.letter[0].isupper()


def number_edits(text: str, formula: Node) -> Iterator[Edit]:
    """Squares, and constants, which scaling a term does not reach."""
    squared = {id(part.base) for part in parts(formula) if isinstance(part, tree.Power)}
    for part in parts(formula):
        if isinstance(part, tree.Power) and names.number(part.exponent) not in (None, 2, -1):
            yield edit(1.3, instead(part.exponent, "2"))
        elif isinstance(part, tree.Power) and part.base.span[1] <= part.exponent.span[0]:
            yield edit(1.7, Splice(part.base.span[1], part.span[1], ""))
        elif isinstance(part, tree.Norm) and id(part) not in squared:
            yield edit(1.3, after(part, "^2"))
        if (
            isinstance(part, tree.Power)
            and text[part.span[1] - 1] == "}"
            and not isinstance(part.exponent, tree.Number)
        ):
            changed = (
                scaled(text, term, Fraction(by)) for term in terms_of(names.bare(part.exponent)) for by in (-1, 0)
            )
            yield from (edit(min(one.cost, 1.5), *one.splices) for one in changed if one)
            yield from (edit(1.5, after(part.exponent, f" {sign} 1")) for sign in "+-")
        for argument in part.arguments if isinstance(part, tree.Call) and part.function == "max" else ():
            if not isinstance(argument, tree.Number | tree.Terms):
                yield edit(1.5, before(argument, "1 " if isinstance(argument, tree.Signed) else "1 - "))
        if isinstance(part, tree.Quotient) and not isinstance(part.top, tree.Number):
            top, bottom = (text[slice(*side.span)] for side in (part.top, part.bottom))
            yield edit(1.3, instead(part.top, bottom), instead(part.bottom, top))
        if isinstance(part, tree.Norm) and not part.single:
            order = _ORDER.search(text, part.body.span[1], part.span[1])
            place = order.span() if order else (part.span[1], part.span[1])
            yield from (edit(1.4, Splice(*place, other, trails=True)) for other in ("_*", "_1", "_2", r"_\infty"))
    for product in (part for part in parts(formula) if isinstance(part, tree.Product)):
        for factor, following in zip(product.factors, (*product.factors[1:], None), strict=True):
            is_matrix = (
                isinstance(factor, Name) and factor.letter[0].isupper() and not isinstance(following, tree.Group)
            )
            if (is_matrix or isinstance(factor, tree.Group)) and "^" not in text[factor.span[1] - 4 : factor.span[1]]:
                yield edit(1.7, after(factor, "^{-1}"))
    for part in parts(formula):
        number = part.exponent if isinstance(part, tree.Power) else part
        if isinstance(number, tree.Number) and number.value.denominator == 1 and number.value > 1:
            yield from (edit(1.45, instead(number, str(n))) for n in (number.value - 1, number.value + 1) if n > 1)
        if isinstance(part, tree.Product) and len(part.factors) == 2 and all(map(_is_matrix, part.factors)):
            first, second = (text[slice(*factor.span)] for factor in part.factors)
            yield edit(1.4, instead(part.factors[0], second), instead(part.factors[1], first))
    for term in all_terms(formula):
        if isinstance(term.body, tree.Number):
            alone = term.node is formula
            yield from (edit(1.5, instead(term.body, str(n))) for n in (0, 1)[not alone :] if n != term.body.value)


def coefficient_edits(text: str, formula: Node) -> Iterator[Edit]:
    """For relations, whose gap need not be linear in a term."""
    for term in all_terms(formula):
        if names.number(term.node) != 0:
            scales = dict.fromkeys((1 / coefficient(term.body), Fraction(2), Fraction(1, 2), Fraction(0)))
            yield from filter(None, (scaled(text, term, by) for by in scales if by != 1))


def limit_edits(text: str, formula: Node) -> Iterator[Edit]:
    """Sums that start late or stop early."""
    for big in parts(formula):
        if not isinstance(big, tree.Big):
            continue
        for item in big.below:
            start = item.sides[-1] if isinstance(item, tree.Relation) and item.signs == ("=",) else None
            if start and names.number(start) not in (None, 1):
                yield edit(1.1, instead(start, "1"))
        if isinstance(big.above, tree.Terms):
            yield edit(1.1, Splice(big.above.terms[0].span[1], big.above.span[1], ""))


def sense_edits(text: str, formula: Node) -> Iterator[Edit]:
    turned = []
    for part in parts(formula):
        name = part.operator if isinstance(part, tree.Big) else part.function if isinstance(part, tree.Call) else ""
        if _EXTREMUM.search(name) and (word := _EXTREMUM.search(text, *part.span)):
            turned.append(Splice(*word.span(), _OPPOSITE[word[0]]))
            yield edit(1, turned[-1])
    for pair in pairwise(turned):
        yield edit(1.2, *pair)


def relation_edits(text: str, relation: tree.Relation, region: Span, may_weaken: bool) -> Iterator[Edit]:
    turned = []
    for left, sign, right in zip(relation.sides, relation.signs, relation.sides[1:], strict=False):
        if left is None or right is None or (sign == "=" and not may_weaken):
            continue
        found = list(_RELATION.finditer(text, max(left.span[1], region[0]), min(right.span[0], region[1])))
        for meant, cost in _MEANT.get(sign, {}).items() if found else ():
            splice = Splice(*found[-1].span(), (_CURLY if relation.curly else _SPELT).get(meant, meant), printed=True)
            turned += [splice] * (meant[0] != sign[0] and len(meant) == len(sign) and "=" not in (meant, sign))
            yield edit(cost, splice)
    if len(turned) > 1:
        yield edit(0.95, *turned)
