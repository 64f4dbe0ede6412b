"""Hypotheses prepared for proofs: those that define an array are solved for it, and it is replaced everywhere."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache

from sympy import Add, Basic, Expr, Mul, Tuple, exp, log

from derive.algebra.build import semidefinite, whole_name
from derive.algebra.evaluate import SIGNS
from derive.algebra.expr import (
    DEFINITE,
    AllOf,
    Array,
    Compare,
    Condition,
    Entry,
    Index,
    Inverse,
    Total,
    Within,
    free_indices,
    names_in,
)
from derive.algebra.normal import Monomial, is_positive, monomials, normal
from derive.algebra.quantity import Bound, Quantity
from derive.algebra.substitute import rename, substitute
from derive.prove.logic import domain_of, is_guarded, opened, prepared
from derive.prove.pairings import cone_pairings
from derive.prove.setting import Setting

_INVERSES = {log: exp, exp: log}


def expression_of(monomial: Monomial) -> Expr:
    return monomial.coefficient * Total(Mul(*monomial.factors), *monomial.bound)


def tidied(node: Basic) -> Basic:
    """The node with its free indices numbered, so that the same question is asked in the same words."""
    return rename(node, {index: Index(f"@i{number}", index.size) for number, index in enumerate(free_indices(node))})


class Theory:
    """`facts` and `definitions` together follow from the hypotheses. No fact mentions an array that is defined."""

    def __init__(self, setting: Setting) -> None:
        hypotheses = [tidied(part) for part in opened(prepared(AllOf(*setting.hypotheses), setting.symbols))]
        self.quantities = dict(setting.symbols)
        for hypothesis in hypotheses:
            self._note_sign(hypothesis)
        domains = [part for h in hypotheses if isinstance(h, Compare) for part in domain_of(h)]
        self.facts: list[Condition] = list(dict.fromkeys(hypotheses + domains))
        self.definitions: list[tuple[Entry, Expr]] = []
        self._constants: dict[Expr, Expr] = {}
        while self._define() or self._note_constant():
            pass
        self._note_cones()
        self.facts = [fact for fact in self.facts if normal(fact, self.quantities) != AllOf()]
        self._normal_facts = {normal(fact, self.quantities) for fact in self.facts}

    def states(self, condition: Condition) -> bool:
        """Whether it is one of the facts in other words."""
        return normal(tidied(condition), self.quantities) in self._normal_facts

    def rewritten(self, node: Basic) -> Basic:
        for entry, value in self.definitions:
            node = substitute(node, entry, value)
        return prepared(node, self.quantities)

    def _note_sign(self, hypothesis: Condition) -> None:
        """Tell the normal form of an array that is nonnegative."""
        if not isinstance(hypothesis, Compare) or hypothesis.sign in ("=", "!="):
            return
        side = (hypothesis.left - hypothesis.right) * sum(SIGNS[hypothesis.sign])
        if _is_general(side) and side.name in self.quantities and self.quantities[side.name].low is None:
            low = Bound(Fraction(0), strict=0 not in SIGNS[hypothesis.sign])
            self.quantities[side.name] = replace(self.quantities[side.name], low=low)

    def _note_cones(self) -> None:
        """Members of dual cones are paired, and the normal form is told of a named matrix that is semidefinite."""
        memberships = [fact for fact in self.facts if isinstance(fact, Within)]
        for quantity in self.quantities.values() if memberships else ():
            if quantity.definite and quantity.role != "data":
                indices = [Index(f"@i{place}", axis) for place, axis in enumerate(quantity.axes)]
                memberships.append(semidefinite(Array(Entry(quantity.name, *indices), *indices[-2:])))
        self.facts += map(tidied, cone_pairings(memberships))
        for fact in memberships:
            known = self.quantities.get(whole_name(fact.array))
            if fact.is_matrix_inequality and known and known.definite != "positive":
                self.quantities[known.name] = replace(known, definite="positive" if fact.cone == DEFINITE else "semi")

    def _equations(self) -> Iterator[tuple[Compare, tuple[Monomial, ...]]]:
        for fact in self.facts:
            if isinstance(fact, Compare) and fact.sign == "=" and not is_guarded(fact):
                difference = fact.left - fact.right
                if self._constants:
                    difference = normal(difference, self.quantities).xreplace(self._constants)
                yield fact, monomials(difference, self.quantities)

    def _note_constant(self) -> bool:
        """Note a sum that is a number, such as Σα = 1: as a coefficient it can be divided by."""
        for _, terms in self._equations():
            if len(terms) == 2 and not terms[0].factors and terms[1].bound:
                total = normal(expression_of(terms[1]) / terms[1].coefficient, self.quantities)
                if isinstance(total, Total) and not free_indices(total) and total not in self._constants:
                    self._constants[total] = -terms[0].coefficient / terms[1].coefficient
                    return True
        return False

    def _define(self) -> bool:
        options = [(fact, *option) for fact, terms in self._equations() for option in self._solutions(terms)]
        if not options:
            return False
        _, entry, value = min(options, key=lambda option: self._reluctance(*option))
        value = normal(value, self.quantities)
        self.definitions.append((entry, value))
        facts = self.facts + list(_declared(entry, self.quantities[entry.name]))
        self.facts = [prepared(substitute(fact, entry, value), self.quantities) for fact in facts]
        return True

    def _reluctance(self, fact: Compare, entry: Entry, value: Expr) -> tuple[int, ...]:
        """Variables go before multipliers, and of those the one that other hypotheses mention least."""
        role = self.quantities[entry.name].role
        others = [self.quantities[name].role for name in names_in(value) if name in self.quantities]
        mentions = sum(entry.name in names_in(other) for other in self.facts)
        return (
            value.has(log),
            role != "variable",
            "variable" in others,
            mentions,
            -list(self.quantities).index(entry.name),
        )

    def _solutions(self, terms: tuple[Monomial, ...]) -> Iterator[tuple[Entry, Expr]]:
        """The ways to solve the equation "these terms sum to zero" for a whole array."""
        expressions = [expression_of(term) for term in terms]
        free = set(free_indices(Tuple(*expressions)))
        names = sorted(names_in(Tuple(*expressions)).intersection(self.quantities))
        unknowns = [name for name in names if self.quantities[name].role != "data"]
        for name in unknowns or names:
            own = [term for term, whole in zip(terms, expressions, strict=True) if name in names_in(whole)]
            factors = [factor for term in own for factor in term.factors if name in names_in(factor)]
            known = self.quantities[name]
            if len(factors) > 1 or known.role == "function" or known.signs or known.definite:
                continue
            (term,), (factor,) = own, factors
            entry = factor.args[0] if type(factor) in _INVERSES else factor
            if not _is_general(entry):
                continue
            rest = -Add(*(whole for whole in expressions if name not in names_in(whole))) / term.coefficient
            cofactors = [other for other in term.factors if other != factor]
            divisible = self._is_nonzero(cofactors) or self._is_nonzero([rest]) or self._is_nonzero([-rest])
            if not term.bound and free == set(entry.indices) and divisible:
                value = rest / Mul(*cofactors)
                yield entry, value if entry == factor else _INVERSES[type(factor)](value)
            elif entry == factor and term.bound == entry.indices and len(free) == len(term.bound) == 1:
                yield from self._by_inverse(entry, cofactors, rest, *free)

    def _by_inverse(self, entry: Entry, cofactors: list[Expr], rest: Expr, row: Index) -> Iterator[tuple[Entry, Expr]]:
        """Solve Px = rest, where P is definite."""
        for matrix in cofactors:
            scalars = [factor for factor in cofactors if factor != matrix]
            if (
                type(matrix) is Entry
                and len(matrix.indices) == 2
                and set(matrix.indices) == {row, *entry.indices}
                and self.quantities.get(matrix.name, Quantity("")).definite == "positive"
                and not free_indices(Tuple(*scalars))
                and self._is_nonzero(scalars)
            ):
                column = Index("@column", row.size)
                value = Total(Inverse(matrix.name, column, row) * rest, row) / Mul(*scalars)
                yield Entry(entry.name, column), value

    def _is_nonzero(self, factors: list[Expr]) -> bool:
        return all(is_label(factor, self.quantities) or is_positive(factor, self.quantities) for factor in factors)


theory_of = lru_cache(maxsize=128)(Theory)


def is_label(node: Expr, quantities: dict[str, Quantity]) -> bool:
    return type(node) is Entry and node.name in quantities and quantities[node.name].signs


def _is_general(node: Expr) -> bool:
    """Whether it is an entry that runs through its whole array, and not a diagonal."""
    return type(node) is Entry and len(set(node.indices)) == len(node.indices)


def _declared(entry: Entry, quantity: Quantity) -> Iterator[Compare]:
    """The declared bounds of an array, which would be lost with its name."""
    for bound, way in ((quantity.low, ">"), (quantity.high, "<")):
        if bound:
            yield tidied(Compare(entry, way if bound.strict else way + "=", bound.value))
