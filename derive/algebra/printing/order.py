"""The order in which a reader expects terms and factors."""

from collections.abc import Iterable

from sympy import Add, Basic, Expr, Function, Mul, Pow, S, Symbol

from derive.algebra.expr import (
    Absolute,
    Apply,
    Determinant,
    Entry,
    Greatest,
    Maximum,
    Opaque,
    Real,
    Total,
    free_indices,
    names_in,
)
from derive.algebra.quantity import Quantities, Quantity


class Least(Real):
    """Minus a maximum of negated things, which prints as a minimum."""


def split_term(term: Expr) -> tuple[Expr, list[Expr]]:
    """The number in a term, drawn out of its sums too, and the other factors."""
    number, factors = S.One, []
    for factor in Mul.make_args(term):
        if factor.is_Number:
            number *= factor
        elif isinstance(factor, Total):
            inner, rest = split_term(factor.body)
            number *= inner
            factors.append(Total(Mul(*rest, evaluate=False), *factor.indices))
        elif isinstance(factor, Mul):
            inner, rest = split_term(factor)
            number *= inner
            factors += rest
        elif _reads_better_negated(factor):
            number = -number
            factors.append(Least(factor))
        else:
            factors.append(factor)
    return number, factors


def _reads_better_negated(node: Basic) -> bool:
    if not isinstance(node, Greatest | Maximum):
        return False
    compared = node.args[:1] if isinstance(node, Greatest) else node.args
    return bool(compared) and all(_is_negative(term) for part in compared for term in Add.make_args(part))


def _is_negative(term: Expr) -> bool:
    return bool(split_term(term)[0].is_extended_negative)


class Order:
    def __init__(self, quantities: Quantities) -> None:
        self.quantities = quantities
        self._place = {name: place for place, name in enumerate(quantities)}

    def quantity(self, entry: Entry) -> Quantity:
        """An array that nobody declared is data with all its indices written."""
        known = self.quantities.get(entry.name)
        return known or Quantity(entry.name, tuple(i.size for i in entry.indices), shown=len(entry.indices))

    def terms(self, terms: Iterable[Expr]) -> list[Expr]:
        """Terms without multipliers, then multiplier by multiplier; a positive one leads if there is any."""
        ordered = sorted(terms, key=self._term_key)
        if len(ordered) == 2 and ordered[1].is_Number and isinstance(ordered[0], Function):
            ordered.reverse()  # 1 + exp(t)
        elif ordered[1:] and self._is_offset(ordered[0]) and all(map(self._is_expansion, ordered[1:])):
            ordered.append(ordered.pop(0))  # Σ α_i y_i K(x_i, x) + b
        leader = next((place for place, term in enumerate(ordered) if not _is_negative(term)), 0)
        return [ordered.pop(leader), *ordered]

    def upright(self, term: Expr) -> Expr:
        """The term with its minus taken into a bracket that reads better so: -ξ (α - C) becomes ξ (C - α)."""
        number, factors = split_term(term)
        turned = self._turned(factors) if number.is_extended_negative else None
        return term if turned is None else Mul(-number, *turned, evaluate=False)

    def _turned(self, factors: list[Expr]) -> list[Expr] | None:
        for place, factor in enumerate(factors):
            if isinstance(factor, Add) and _is_negative(min(factor.args, key=self._term_key)):
                return [*factors[:place], -factor, *factors[place + 1 :]]
            if isinstance(factor, Total) and (inner := self._turned(list(Mul.make_args(factor.body)))):
                return [*factors[:place], Total(Mul(*inner, evaluate=False), *factor.indices), *factors[place + 1 :]]
        return None

    def _is_offset(self, term: Expr) -> bool:
        return isinstance(term, Entry) and not term.indices and self._roles(term) == {"variable"}

    def _is_expansion(self, term: Expr) -> bool:
        return term.has(Total) and self._roles(term) == {"multiplier", "data"}

    def factor_key(self, factor: Expr) -> tuple[int, list[int]]:
        """Constants, multipliers, labels, data, variables; then brackets, functions and sums."""
        base = factor.args[0] if isinstance(factor, Pow | Least) else factor
        places = sorted(self._place.get(name, len(self._place)) for name in names_in(base))
        if isinstance(base, Entry):
            quantity = self.quantity(base)
            if quantity.role == "data":
                return (0 if not base.indices else 3 if quantity.signs else 4), places
            return (2 if quantity.role == "multiplier" else 5), places
        if isinstance(base, Add):
            return (1 if self.is_constant(base) else 2 if self._roles(base) == {"multiplier"} else 6), places
        if isinstance(base, Total | Greatest):
            return 9, places
        return (
            8
            if isinstance(base, Function | Opaque | Apply | Determinant | Maximum)
            else 7
            if isinstance(base, Absolute)
            else 1
        ), places

    def left_key(self, vector: Expr) -> int:
        """The vector with the lesser key is the transposed one: cᵀx, λᵀx, wᵀx_i, νᵀ(Ax - b)."""
        if not isinstance(vector, Entry):
            return 4 if isinstance(vector, Add) else 3
        quantity = self.quantity(vector)
        if len(vector.indices) > 1:
            return 5
        return {"data": 0, "multiplier": 1}.get(quantity.role, 2)

    def is_constant(self, node: Basic) -> bool:
        """Is it made of sizes and scalar data alone?"""
        return not node.has(Total) and not free_indices(node) and self._roles(node) <= {"data"}

    def has_unknown(self, node: Basic) -> bool:
        return not self._roles(node) <= {"data"}

    def _roles(self, node: Basic) -> set[str]:
        return {self.quantity(Entry(name)).role for name in names_in(node)}

    def _term_key(self, term: Expr) -> tuple[object, ...]:
        places: dict[str, list[int]] = {"multiplier": [], "variable": [], "function": [], "data": []}
        for name in names_in(term) & self._place.keys():
            places[self.quantities[name].role].append(self._place[name])
        return (
            sorted(places["multiplier"], reverse=True)[:1],
            _is_negative(term),
            sorted(places["function"] + places["variable"]) or [len(self._place)],
            -_degree(term),
            sorted(places["data"]),
        )


def _degree(node: Basic) -> float:
    if isinstance(node, Entry | Symbol):
        return 1
    if isinstance(node, Pow) and node.exp.is_Rational:
        return _degree(node.base) * float(node.exp)
    degrees = [_degree(part) for part in node.args]
    return sum(degrees) if isinstance(node, Mul) else max(degrees, default=0)
