"""Whole formulas: relations, chains of them, logic, and the ranges of their indices."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import permutations
from typing import NamedTuple

from sympy import Basic, Expr

from derive.algebra.expr import (
    DEFINITE,
    AllOf,
    AnyOf,
    Compare,
    Condition,
    Entry,
    Exists,
    Implies,
    Index,
    Within,
    free_indices,
)
from derive.algebra.printing.boxes import raised
from derive.algebra.printing.chains import Unfoldable
from derive.algebra.printing.expressions import Expressions
from derive.algebra.printing.letters import Alphabet, Letters, Scope
from derive.algebra.printing.order import Order
from derive.algebra.printing.symbols import spell, symbol
from derive.algebra.quantity import Quantities

_SIGNS = {"=": "=", "!=": r"\ne", "<": "<", "<=": r"\le", ">": ">", ">=": r"\ge"}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


class Statement(NamedTuple):
    formula: str
    ranges: str = ""  # of its written free indices: "i = 1, \dots, n"

    @property
    def latex(self) -> str:
        return rf"{self.formula}, \quad {self.ranges}" if self.ranges else self.formula


class _Bound(NamedTuple):
    subject: str
    sign: str  # subject sign limit
    limit: str


class Printer:
    """LaTeX in one author's notation."""

    def __init__(self, quantities: Quantities, *, letters: Letters | None = None, transpose: str = r"\top") -> None:
        self._quantities = quantities
        self._order = Order(quantities)
        self._alphabet = Alphabet(quantities, letters or {})
        self._expressions = Expressions(self._order, self._alphabet, transpose, self._condition)

    def latex(self, node: Basic) -> str:
        return self.statement(node).formula

    def statement(self, node: Basic) -> Statement:
        """The formula and the ranges that should trail it."""
        if not isinstance(node, Condition):
            (text,), ranges = self.sides([node])
            return Statement(text, ranges)
        scope = self._alphabet.extended({}, free_indices(node))
        foldable = set(scope)
        written: set[Index] = set()
        text = self._condition(node, scope, foldable, written)
        return Statement(text, _ranges(written, scope))

    def sides(self, nodes: Sequence[Expr]) -> tuple[list[str], str]:
        """The sides of one chain, with the same letters and folded alike, and their ranges."""
        free = _free_in(nodes)
        scope = self._alphabet.extended({}, free)
        texts, written = self._alike(nodes, scope, set(free))
        return texts, _ranges(written, scope)

    def statements(self, conditions: Iterable[Condition]) -> list[Statement]:
        """One statement for each condition, but one for two bounds on the same thing."""
        printed = []
        for condition in conditions:
            scope = self._alphabet.extended({}, free_indices(condition))
            printed.append((self.statement(condition), self._bound(condition, scope, set(scope))))
        return _joined(printed)

    def name(self, name: str) -> str:
        """A whole array, as it stands under `min`."""
        return symbol(self._quantities[name]).text

    def _alike(self, nodes: Sequence[Expr], scope: Scope, foldable: set[Index]) -> tuple[list[str], set[Index]]:
        free = _free_in(nodes)
        for folded in self._expressions.foldings(nodes, [index for index in free if index in foldable]):
            readings = []
            for axes in permutations(folded) if len(folded) <= 2 else ():
                with suppress(Unfoldable):
                    readings.append([self._expressions.box(node, scope, axes).text for node in nodes])
            if readings:
                return min(readings, key=lambda texts: sum(map(len, texts))), set(free) - set(folded)
        raise AssertionError("every expression can be written with indices")

    def _condition(
        self, node: Basic, scope: Scope, foldable: set[Index] | None = None, written: set[Index] | None = None
    ) -> str:
        """A relation between vectors speaks of all entries, so only an index that means "for all" may be folded.

        The indices that stay visible are added to `written`.
        """
        foldable, written = foldable or set(), set() if written is None else written
        if isinstance(node, Compare):
            (left, right), seen = self._alike([node.left, node.right], scope, foldable if node.sign != "!=" else set())
            written |= seen
            return f"{left} {_SIGNS[node.sign]} {right}"
        if isinstance(node, Within):
            written.update(free_indices(node))
            return f"{self._expressions.whole(node.array, scope).text} {self._membership(node, scope)}"

        def part(inner: Basic, scope: Scope, foldable: set[Index] | None = None) -> str:
            text = self._condition(inner, scope, foldable, written)
            is_simple = isinstance(inner, Compare | Within) or (
                isinstance(node, Implies) and not isinstance(inner, Implies)
            )
            return text if is_simple or r"\text" not in text.replace(r"\Rightarrow", r"\text") else f"({text})"

        if isinstance(node, AllOf):
            parts = [(Statement(part(a, scope, foldable)), self._bound(a, scope, foldable)) for a in node.args]
            return r" \text{ and } ".join(statement.formula for statement in _joined(parts)) or r"\text{true}"
        if isinstance(node, AnyOf):
            return r" \text{ or } ".join(part(option, scope) for option in node.args) or r"\text{false}"
        if isinstance(node, Implies):
            premise, conclusion = node.args
            conclusion_text = part(conclusion, scope, foldable - set(free_indices(premise)))
            return rf"{part(premise, scope)} \Rightarrow {conclusion_text}"
        body, index = node.args
        inner = self._alphabet.extended(scope, [index])
        was_written = index in written
        text = part(body, inner)
        if not was_written:
            written.discard(index)
        return rf"{text} \text{{ for {'some' if isinstance(node, Exists) else 'all'} }} {inner[index]}"

    def _membership(self, node: Within, scope: Scope) -> str:
        if node.is_matrix_inequality:
            return r"\succ 0" if node.cone == DEFINITE else r"\succeq 0"
        cone = self._expressions.box(Entry(node.cone.name.removesuffix("*"), *node.cone.indices), scope)
        return rf"\in {(raised(cone, '*') if node.cone.name.endswith('*') else cone).text}"

    def _bound(self, node: Basic, scope: Scope, foldable: set[Index]) -> _Bound | None:
        if not isinstance(node, Compare) or node.sign not in _MIRRORED:
            return None
        (left, right), _ = self._alike([node.left, node.right], scope, foldable)
        weights = [(self._order.has_unknown(side), side.has(Entry)) for side in (node.left, node.right)]
        if weights[0] >= weights[1]:
            return _Bound(left, node.sign, right)
        return _Bound(right, _MIRRORED[node.sign], left)


def _joined(printed: Sequence[tuple[Statement, _Bound | None]]) -> list[Statement]:
    statements: list[Statement] = []
    waiting: dict[tuple[str, str, bool], tuple[int, _Bound]] = {}
    for statement, bound in printed:
        if bound is not None:
            is_upper = bound.sign.startswith("<")
            if partner := waiting.pop((bound.subject, statement.ranges, not is_upper), None):
                place, other = partner
                low, high = (other, bound) if is_upper else (bound, other)
                chain = f"{low.limit} {_SIGNS[_MIRRORED[low.sign]]} {low.subject} {_SIGNS[high.sign]} {high.limit}"
                statements[place] = Statement(chain, statement.ranges)
                continue
            waiting[bound.subject, statement.ranges, is_upper] = len(statements), bound
        statements.append(statement)
    return statements


def _free_in(nodes: Sequence[Basic]) -> list[Index]:
    return list(dict.fromkeys(index for node in nodes for index in free_indices(node)))


def _ranges(indices: Iterable[Index], scope: Scope) -> str:
    return r", \quad ".join(sorted(rf"{scope[index]} = 1, \dots, {spell(index.size.name)}" for index in indices))
