"""Puts printed formulas into the author's own notation: their macros, sums, transposes and feature maps."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

from sympy import Basic

from derive.algebra.printing import Printer, spell
from derive.algebra.quantity import Quantity
from derive.algebra.tidy import tidy
from derive.elaborate.symbols import resolve
from derive.notation import names
from derive.notation.binding import free_letters
from derive.notation.letters import FEATURE_MAPS, KERNELS
from derive.read import tree
from derive.read.document import Math
from derive.read.grammar import parse
from derive.read.tree import Name, Node
from derive.repair.retrial import Retrial
from derive.repair.splices import Splice, instead, source_of, spliced
from derive.repair.terms import parts

_NEARBY = 24  # statements either side in which spellings are looked for
_INEQUALITY = re.compile(r"\\[lg]e(q?(?:q|slant)?)(?![A-Za-z])|[≤≥]")
_MARK = re.compile(r"\^\s*(?:\{\s*(?:\\\w+\s*)?\{?\s*(?:T|\\top|\\intercal)\s*\}?\s*\}|T|\\top|\\intercal)$")


def index_nodes(name: Name) -> list[Name]:
    return [node for node in name.above + name.below if isinstance(node, Name) and names.index_letter(node)]


def _sum_index(big: Node) -> Name | None:
    """The index of a plain sum over one whole range."""
    if not isinstance(big, tree.Big) or big.operator != "sum" or len(big.below) != 1:
        return None
    item = big.below[0]
    item = item.sides[0] or item if isinstance(item, tree.Relation) and item.signs == ("=",) else item
    return item if isinstance(item, Name) and names.index_letter(item) else None


def _relettered(math: Math, span: tuple[int, int], indices: list[Name], letters: list[str]) -> str:
    pairs = zip(indices, letters, strict=True)
    return source_of(math, span, [instead(index, new) for index, new in pairs if spell(names.key(index)) != new])


class Spelling:
    def __init__(self, retrial: Retrial) -> None:
        self._own, self._world, self._flow = retrial.target, retrial.case.world, retrial.case.notes.flow
        self._primal = self._world.posed.primal if self._world.posed else None
        scope, broken = retrial.case.scope, retrial.outcome.broken
        written = names.keys(self._own.node) | names.keys(retrial.outcome.step.node)
        opened = {q.name: q for q in (broken.setting.quantities if broken else ()) if q.name in written}
        self.scope = replace(scope, quantities={**opened, **scope.quantities})

    def quantity(self, name: Name) -> Quantity | None:
        return self.quantities.get(resolve(self.scope, name) or "")

    @cached_property
    def _written(self) -> list[tuple[Math, Node]]:
        """What the author wrote: in this formula, then ever further from it, then in the primal."""
        own, primal = self._own, self._primal
        near = [s for s in self._flow.around(own, _NEARBY, _NEARBY // 4) if s != own]
        near.sort(key=lambda other: abs(other.number - own.number))
        statements = own, *near, *((primal.sketch.statement, *primal.sources) if primal else ())
        return [(s.math, part) for s in statements for part in parts(s.node)]

    @cached_property
    def _own_count(self) -> int:
        return len(list(parts(self._own.node)))

    @cached_property
    def transpose(self) -> str:
        marks = (_MARK.search(m.text, *p.span) for m, p in self._written if isinstance(p, tree.Transpose))
        return next((mark[0] for mark in marks if mark), r"^\top")

    @cached_property
    def _letters(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for _, part in self._written:
            if isinstance(part, Name) and (quantity := self.quantity(part)):
                for axis, letter in zip(quantity.axes, names.indices(part), strict=False):
                    if letter not in self.scope.sizes and not any(letter in letters for letters in found.values()):
                        found.setdefault(axis.name, []).append(letter)
        return found

    @cached_property
    def quantities(self) -> dict[str, Quantity]:
        """A multiplier carries an index if its constraint does."""
        found = dict(self.scope.quantities)
        for constraint, source in zip(
            self._world.problem.constraints, self._primal.sources if self._primal else (), strict=False
        ):
            quantity = found.get(constraint.multiplier)
            if quantity and not quantity.shown and any(free_letters(source.node)):
                found[quantity.name] = replace(quantity, shown=len(quantity.axes))
        return found

    def printer(self) -> Printer:
        transpose = self.transpose[1:].strip()
        transpose = transpose[1:-1] if transpose.startswith("{") else transpose
        return Printer(self.quantities, letters=self._letters, transpose=transpose)

    def printed(self, node: Basic) -> str:
        return self.printer().latex(tidy(self._world.in_own_terms(node), self.quantities))

    def sum_over(self, letter: str, node: Node) -> str:
        """A sum's sign for an index that the node leaves free."""
        for part in parts(node):
            if isinstance(part, Name) and (quantity := self.quantity(part)):
                for axis, own in zip(quantity.axes, names.indices(part), strict=False):
                    if own == letter:
                        size = spell(axis.name)
                        usual = rf"\sum_{{{spell(letter)}=1}}^" + (size if len(size) == 1 else f"{{{size}}}")
                        return self._sum_sign(spell(letter), axis.name, expanded=True) or usual
        return rf"\sum_{{{spell(letter)}}}"

    def _sum_sign(self, letter: str, size: str, expanded: bool = False) -> str | None:
        sums = [
            (math, part, index)
            for math, part in self._written
            if isinstance(part, tree.Big) and (index := _sum_index(part))
            if (names.whole_key(part.above) == size if isinstance(part.above, Name) else part.above is None)
        ]
        if not sums:
            return None
        math, big, index = min(sums[:4], key=lambda found: spell(names.key(found[2])) != letter)
        span = big.span[0], len(math.text[: big.body.span[0]].rstrip())
        sign = spliced(math.text, [instead(index, letter)], span)
        if sign.count("{") != sign.count("}") or "\\\\" in sign or "&" in sign:
            return None
        return sign if expanded else _relettered(math, span, [index], [letter])

    def _name(self, name: Name) -> str | None:
        """The nearest spelling of the symbol. Only in the formula itself may that be the one of its optimum."""
        quantity, letters = self.quantity(name), [spell(names.key(index)) for index in index_nodes(name)]
        found = [
            (math, part)
            for position, (math, part) in enumerate(self._written)
            if isinstance(part, Name) and part.letter and len(index_nodes(part)) == len(letters)
            if quantity is not None and self.quantity(part) is quantity
            if position < self._own_count or (part.marks == name.marks and len(part.below) == len(name.below))
            if not re.search(r"T|\\top|\\intercal|\^\{?\d", math.text[slice(*part.span)][1:])
        ]
        if not found:
            return None
        own = [pair for pair in found if pair[0] is self._own.math]
        found = own or found
        alike = [pair for pair in found if pair[1].marks == found[0][1].marks and pair[1].letter == found[0][1].letter]
        math, part = min(alike, key=lambda pair: names.indices(pair[1]) != names.indices(name))
        return _relettered(math, part.span, index_nodes(part), letters)

    def _function(self, letters: tuple[str, ...], arity: int) -> str | None:
        """The feature map or the kernel that this formula uses; failing either, the primal's feature map."""
        for position, (math, part) in enumerate(self._written):
            if position >= self._own_count and (arity > 1 or not (self._primal and self._primal.mapped)):
                break
            factors = part.factors if isinstance(part, tree.Product) else ()
            for name, group in pairwise(factors):
                group = group.base if isinstance(group, tree.Transpose) else group
                is_call = isinstance(name, Name) and name.letter in letters and not self.quantity(name)
                if is_call and isinstance(group, tree.Group) and len(group.items) == arity:
                    return source_of(math, name.span)
        return None

    @cached_property
    def _kernel(self) -> str | None:
        return self._function(KERNELS, 2)

    @cached_property
    def _feature_map(self) -> str | None:
        return self._function(FEATURE_MAPS, 1)

    def _is_point(self, node: Node) -> bool:
        samples = self.scope.samples
        is_sample = samples and samples.shown and isinstance(node, Name) and self.quantity(node) == samples
        return bool(is_sample)

    def _changes(self, text: str, node: Node) -> Iterator[Splice]:
        taken: set[int] = set()
        for part in parts(node):
            if isinstance(part, tree.Product) and self._kernel:
                for left, right in pairwise(part.factors):
                    if isinstance(left, tree.Transpose) and all(
                        map(self._is_point, pair := (names.bare(left.base), right))
                    ):
                        taken.update(map(id, pair))
                        points = ", ".join(self._name(p) or text[slice(*p.span)] for p in pair if isinstance(p, Name))
                        yield Splice(left.span[0], right.span[1], f"{self._kernel}({points})")
            elif isinstance(part, tree.Transpose | tree.Power) and isinstance(part.base, Name):
                # A spelling with a superscript of its own needs braces under another.
                spelt = self._point_or_name(text, part.base)
                if id(part.base) not in taken and part.base.span != part.span:
                    is_bare = "^" in spelt and not spelt.endswith(")") and not spelt.startswith("{")
                    yield instead(part.base, f"{{{spelt}}}" if is_bare else spelt)
                taken.add(id(part.base))
            elif isinstance(part, Name) and id(part) not in taken:
                yield instead(part, self._point_or_name(text, part))
            elif isinstance(part, tree.Quotient) and not any(names.symbols(part)):
                same = (source_of(math, other.span) for math, other in self._written if other == part)
                yield instead(part, next(same, text[slice(*part.span)]))
            elif isinstance(part, tree.Big) and (index := _sum_index(part)) and isinstance(part.above, Name):
                sign = self._sum_sign(spell(names.key(index)), names.whole_key(part.above))
                if sign:
                    yield Splice(part.span[0], part.body.span[0], sign + " ")

    def _point_or_name(self, text: str, name: Name) -> str:
        spelt = self._name(name) or text[slice(*name.span)]
        return f"{self._feature_map}({spelt})" if self._is_point(name) and self._feature_map else spelt

    def __call__(self, text: str) -> str:
        """The printed formula as the author would write it."""
        changes = [change for item in parse(text) for change in self._changes(text, item)]
        math = self._own.math
        for sign in re.finditer(r"\\([lg])e(?![A-Za-z])", text):
            if style := _INEQUALITY.search(math.text) or _INEQUALITY.search(math.part.text):
                own = "≤≥"[sign[1] == "g"] if style[1] is None else sign[0] + style[1]
                changes.append(Splice(*sign.span(), own))
        return spliced(text, changes, (0, len(text)))
