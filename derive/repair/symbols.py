"""Edits of symbols, indices, transposes and the limits of sums."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

from derive.algebra.printing import spell
from derive.algebra.printing.symbols import symbol
from derive.algebra.quantity import Quantity
from derive.notation import names
from derive.notation.binding import free_letters
from derive.read import tree
from derive.read.tree import Name, Node
from derive.repair.brackets import without_factor
from derive.repair.spelling import Spelling, index_nodes
from derive.repair.splices import Edit, Splice, after, before, edit, instead
from derive.repair.terms import all_terms, factors_of, parts

_MOST_LETTERS = 3
_TRANSPOSE = re.compile(r"\^\s*(?:\{[^{}]*(?:\{[^{}]*\})?\s*\}|\\[A-Za-z]+|.)$")


def _letters_in(node: Node) -> list[str]:
    """The indices that the symbols of a formula carry."""
    found = (letter for part in parts(node) if isinstance(part, Name) for letter in names.indices(part))
    return list(dict.fromkeys(found))


def _bound_by(big: tree.Big) -> list[Name]:
    heads = (item.sides[0] if isinstance(item, tree.Relation) else item for item in big.below)
    return [head for head in heads if isinstance(head, Name) and names.index_letter(head)]


def size_edits(node: Node, spelling: Spelling) -> Iterator[Edit]:
    """One size for another, in a declaration or as the limit of a sum."""
    sizes = {
        axis.name for quantity in spelling.scope.quantities.values() for axis in quantity.axes
    } & spelling.scope.sizes
    written = [part for part in tree.walk(node) if isinstance(part, Name) and names.whole_key(part) in sizes]
    for name in written:
        yield from (edit(1.2, instead(name, spell(size))) for size in sorted(sizes - {names.whole_key(name)}))


@dataclass(frozen=True)
class SymbolEdits:
    text: str
    formula: Node
    free: tuple[str, ...]  # the indices that the statement, or the condition on it, leaves free
    spelling: Spelling
    wanted: frozenset[str] | None  # the symbols of the terms that the formula lacks, where those are known
    absent: frozenset[str]  # symbols that should occur and do not occur at all
    reshaping: bool  # only the edits that could give a meaningless formula a meaning
    strangers: tuple[Name, ...] = ()  # that nothing introduces

    def __iter__(self) -> Iterator[Edit]:
        for part in parts(self.formula):
            if isinstance(part, Name) and part not in self.strangers and (quantity := self.spelling.quantity(part)):
                yield from self._indices(part, quantity)
                yield from self._replacements(part, quantity)
            elif isinstance(part, Name) and part in self.strangers:
                yield from self._renamings(part)
            elif isinstance(part, Name) and len(part.below) == 1 and names.number(part.below[0]) in (1, 2, 3):
                others = {n.below[0] for n in names.symbols(self.formula) if len(n.below) == 1} - {part.below[0]}
                numbers = sorted(filter(None, map(names.number, others)))
                yield from (edit(1.4, instead(part.below[0], str(number))) for number in numbers)
            elif isinstance(part, tree.Big) and part.operator == "sum":
                yield from self._sum(part)
                yield from self._insertions(part.body, [names.key(name) for name in _bound_by(part)])
            elif isinstance(part, tree.Product) and not names.head(part):
                yield from self._product(part)
            elif isinstance(part, tree.Subscript):
                if isinstance(inside := names.bare(part.base), tree.Product) and not self.reshaping:
                    yield from self._added_terms(inside)
                letters = [letter for letter in self.free if letter != names.index_letter(part.indices[0])]
                yield from (edit(1.3, instead(part.indices[0], spell(letter))) for letter in letters)
            elif isinstance(part, tree.Transpose) and (mark := _TRANSPOSE.search(self.text, *part.span)):
                yield edit(1.6, Splice(*mark.span(), ""))
        for term in all_terms(self.formula):
            yield from self._insertions(term.body, [])
            yield from self._missing_sum(term.body)
            if self.reshaping:
                continue
            if term.following is None and names.number(term.node) != 0:
                yield from self._added_terms(term.node)
            if isinstance(term.body, tree.Number):
                yield from self._constants(term.body)

    @cached_property
    def _letters(self) -> list[str]:
        return list(dict.fromkeys([*_letters_in(self.formula), *self.free]))[:_MOST_LETTERS]

    def _in_scope(self, name: Name) -> list[str]:
        """The indices that a sum before the name binds, and those that the statement leaves free."""
        sums = [p for p in parts(self.formula) if isinstance(p, tree.Big) and p.span[0] < name.span[0]]
        around = [big for big in sums if name.span[0] < big.span[1]] or sums[-1:]
        if not all(map(_bound_by, around)):
            return self._letters
        bound = (names.index_letter(index) for big in around for index in _bound_by(big))
        usable = {*bound, *self.free}
        return [letter for letter in dict.fromkeys([*self._letters, *sorted(filter(None, usable))]) if letter in usable]

    @cached_property
    def _candidates(self) -> list[Quantity]:
        quantities = [q for name, q in self.spelling.quantities.items() if name in self.spelling.scope.quantities]
        return [q for q in quantities if q.role != "function" and (self.wanted is None or q.name in self.wanted)]

    def _cost(self, usual: float, quantity: Quantity) -> float:
        return usual - 0.5 * (quantity.name in self.absent) - 0.1 * quantity.signs

    def _spellings(self, quantity: Quantity, letters: list[str]) -> list[str]:
        return [symbol(quantity, chosen).text for chosen in permutations(letters, quantity.shown)]

    def _indices(self, name: Name, quantity: Quantity) -> Iterator[Edit]:
        own = index_nodes(name)
        for index in own:
            others = (letter for letter in self._in_scope(name) if letter != names.index_letter(index))
            # Of two symbols that would do, the later one is changed.
            cost = (1.3 if self.reshaping else 1.42) - 0.01 * index.span[0] / len(self.text)
            yield from (edit(cost, instead(index, spell(letter))) for letter in others)
        if len(own) == 2:
            yield edit(1.5, *(instead(a, self.text[slice(*b.span)]) for a, b in permutations(own)))
        if not own and quantity.axes:
            spelt = [symbol(quantity, [spell(letter)]).text for letter in self._in_scope(name)]
            yield from (edit(1.4, instead(name, text, printed=True)) for text in spelt)
        elif len(own) == 1:
            yield edit(1.9, instead(name, symbol(quantity).text, printed=True))

    def _replacements(self, name: Name, quantity: Quantity) -> Iterator[Edit]:
        letters = [spell(letter) for letter in names.indices(name)]
        for other in self._candidates:
            if other is quantity:
                continue
            if len(other.axes) - len(letters) == len(quantity.axes) - len(letters) >= 0:
                if not self.reshaping or other.axes != quantity.axes:
                    yield edit(self._cost(1.8, other), instead(name, symbol(other, letters).text, printed=True))
            elif other.name in self.absent or not other.axes:
                spelt = self._spellings(other, letters or self._letters)
                yield from (edit(self._cost(2.4, other), instead(name, text, printed=True)) for text in spelt)

    def _renamings(self, name: Name) -> Iterator[Edit]:
        letters = [spell(letter) for letter in names.indices(name)] or self._letters
        for other in self._candidates:
            yield from (edit(1.2, instead(name, text, printed=True)) for text in self._spellings(other, letters))

    def _constants(self, number: tree.Number) -> Iterator[Edit]:
        for other in self._candidates:
            if len(other.axes) == other.shown and other.role == "data":
                spelt = self._spellings(other, self._letters)
                yield from (edit(self._cost(1.8, other), instead(number, text, printed=True)) for text in spelt)

    def _sum(self, big: tree.Big) -> Iterator[Edit]:
        bound = _bound_by(big)
        loose = [letter for letter in dict.fromkeys(free_letters(big)) if letter in self._letters]
        for index in bound:
            yield from (edit(1.35, instead(index, spell(letter))) for letter in loose)
        if len(bound) == 1:
            # An inner sum that reuses the outer one's letter captures it.
            own = names.key(bound[0])
            uses = [i for p in parts(big.body) if isinstance(p, Name) for i in index_nodes(p) if names.key(i) == own]
            shadows = any(
                big is not outer and outer.span[0] < big.span[0] < outer.span[1]
                for outer in parts(self.formula)
                if isinstance(outer, tree.Big) and own in map(names.key, _bound_by(outer))
            )
            if shadows:
                spare = next(letter for letter in "jiklr" if letter not in self._letters)
                yield edit(1.6, *(instead(index, spare) for index in (bound[0], *uses)))
        yield edit(1.9, Splice(big.span[0], big.body.span[0], ""))

    def _missing_sum(self, node: Node) -> Iterator[Edit]:
        for letter in dict.fromkeys(free_letters(node)):
            if letter in free_letters(self.formula):
                first = next((f for f in factors_of(node) if letter in free_letters(f)), node)
                is_sum = isinstance(first, tree.Big) and first.operator == "sum"
                target = first.body if isinstance(first, tree.Big) and is_sum else first
                yield edit(1.25, before(target, self.spelling.sum_over(letter, node) + " "))

    def _product(self, product: tree.Product) -> Iterator[Edit]:
        for position, factor in enumerate(product.factors):
            if isinstance(factor, Name) and (quantity := self.spelling.quantity(factor)):
                lacks_index = len(names.indices(factor)) < quantity.shown
                cost = 1.35 if self.reshaping and lacks_index else 1.7
                yield from (edit(cost) + gone for gone in without_factor(product, position))
                is_array = len(quantity.axes) > len(names.indices(factor))
            else:
                is_array = isinstance(factor, tree.Group)
                is_call = isinstance(factor, Name) and isinstance(
                    product.factors[position + 1 :][:1] and product.factors[position + 1], tree.Group
                )
                if is_call:
                    yield edit(1.7, Splice(factor.span[0], product.factors[position + 1].span[1], ""))
                elif isinstance(factor, Name | tree.Quotient | tree.Power):
                    yield from (edit(1.7) + gone for gone in without_factor(product, position))
            if is_array and position + 1 < len(product.factors):
                raised = "^" in self.text[slice(*factor.span)] and isinstance(factor, Name)
                mark = after(factor, "}" * raised + self.spelling.transpose)
                yield edit(1.6, *[before(factor, "{")] * raised, mark)

    def _insertions(self, node: Node, bound: list[str]) -> Iterator[Edit]:
        """A factor that was left out: a label, a multiplier, a constant or a sample."""
        factors = factors_of(node)
        if isinstance(node, tree.Number | tree.Terms):
            return
        letters = [spell(letter) for letter in dict.fromkeys([*bound, *free_letters(node)])][:_MOST_LETTERS]
        letters = letters or [spell(letter) for letter in self.free][:1]
        for quantity in self._candidates:
            if self.reshaping and len(quantity.axes) == quantity.shown:
                continue
            # A product with a multiplier or a slack in it is often zero for no better reason.
            may_annul = self.wanted is None and node is self.formula and quantity.role != "data"
            if may_annul and any(isinstance(f, Name) and self.spelling.quantity(f) for f in factors):
                continue
            spelt = self._spellings(quantity, letters)
            if quantity.signs and len(spelt) == 2:
                spelt.append(" ".join(sorted(spelt)))
            cost = 1.75 + 0.2 * self.reshaping + 0.9 * may_annul + 0.02 * bool(bound and not quantity.axes)
            for text in spelt if len(quantity.axes) <= quantity.shown + 1 else ():
                yield edit(
                    self._cost(cost, quantity),
                    self._inserted(factors, quantity, text),
                )

    def _inserted(self, factors: tuple[Node, ...], quantity: Quantity, text: str) -> Splice:
        """Vectors go last, constants first, and the rest after the numbers and multipliers in front."""
        if len(quantity.axes) > quantity.shown:
            return after(factors[-1], f" {text}", printed=True)
        leading = []
        for factor in factors:
            known = self.spelling.quantity(factor) if isinstance(factor, Name) else None
            is_number = known and len(known.axes) == known.shown and known.role != "variable"
            if not (isinstance(factor, tree.Number | tree.Quotient) or (is_number and quantity.signs)):
                break
            leading.append(factor)
        return after(leading[-1], f" {text}", True) if leading else before(factors[0], f"{text} ", True)

    def _added_terms(self, last: Node) -> Iterator[Edit]:
        """A term of one symbol, or a one, that was left out. Longer ones come from the derived formula."""
        letters = [spell(letter) for letter in self._letters]
        for sign in "+-":
            yield edit(2.3, after(last, f" {sign} 1"))
            for quantity in self._candidates:
                for text in self._spellings(quantity, letters):
                    yield edit(self._cost(2.4, quantity), after(last, f" {sign} {text}", printed=True))
