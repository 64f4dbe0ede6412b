"""Conditions at symbolic size as a finite System that has a solution whenever they do.

Each sum in normal form is one real unknown, and "for all" is applied only to the indices that have a name.
"""

from collections.abc import Hashable
from itertools import product

from sympy import Basic, Expr, Symbol

from derive.algebra.build import semidefinite
from derive.algebra.definite import definiteness
from derive.algebra.effort import spend
from derive.algebra.expr import (
    DEFINITE,
    AllOf,
    AnyOf,
    Apply,
    Compare,
    Condition,
    Delta,
    Entry,
    Exists,
    Greatest,
    Index,
    Opaque,
    Total,
    Within,
)
from derive.algebra.normal import is_nonnegative, is_positive, normal
from derive.algebra.quantity import Quantities
from derive.algebra.substitute import rename
from derive.prove.encode import Encoder
from derive.prove.logic import defined, is_guarded, is_partial, taken
from derive.prove.pairings import call_pairings
from derive.prove.ranges import is_about_positions
from derive.prove.setting import Unsupported
from derive.prove.system import Formula, Polynomial, System, both, compare, constant, either, relation

MOST_INSTANCES = 600


class Abstraction(Encoder):
    def __init__(self, quantities: Quantities) -> None:
        super().__init__()
        self.quantities = quantities
        self.names: list[Index] = []
        self.sums: list[Total] = []
        self.comparisons: list[Compare] = []
        self._calls: list[Apply] = []
        self._universals: list[tuple[Formula, Condition, tuple[Index, ...]]] = []  # unless, what, for all of which

    def name(self, size: Symbol) -> Index:
        self.names.append(Index(f"@{len(self.names)}", size))
        return self.names[-1]

    def assume(self, condition: Condition, *indices: Index) -> None:
        """Assume it for all values of these indices. It must be free of Implies."""
        self._universals.append((False, condition, indices))

    def finish(self) -> System:
        """Apply every universal statement at the indices named so far."""
        names, count = list(self.names), 0
        while self._universals:
            unless, condition, indices = self._universals.pop(0)
            for size in dict.fromkeys(index.size for index in indices):
                # No range is empty, but one that nothing has named is worth an index only if little else is known.
                if not names:
                    names.append(self.name(size))
            for choice in product(*([name for name in names if name.size == index.size] for index in indices)):
                count += 1
                if count > MOST_INSTANCES:
                    raise Unsupported("there are too many cases")
                instance = rename(condition, dict(zip(indices, choice, strict=True)))
                self.require(either(unless, self.formula(instance)))
        self.require(*map(self.formula, call_pairings(list(self._calls), self.quantities)))
        return self.system

    def _key(self, node: Basic) -> Hashable:
        return node

    def formula(self, condition: Condition) -> Formula:
        if isinstance(condition, Compare) and condition.sign in ("<", "!=", ">") and is_about_positions(condition):
            gap = condition.left - condition.right
            sides = {"<": Compare(gap, "<=", -1), ">": Compare(gap, ">=", 1)}
            condition = sides.get(condition.sign, AnyOf(*sides.values()))
        return super().formula(condition)

    def _membership(self, membership: Within, outcome: bool) -> Formula:
        """One unknown is nonnegative just inside the cone. For a matrix it is the least eigenvalue."""
        strictly = membership.cone == DEFINITE
        form = normal(semidefinite(membership.array) if strictly else membership, self.quantities)
        if not isinstance(form, Within):
            return strictly != outcome  # of zero
        depth, new = self._named(form)
        shown = new and form.is_matrix_inequality and not is_guarded(membership)
        if shown and (kind := definiteness(form.array, self.quantities)):
            self.require(relation(depth, ">" if kind == "positive" else ">="))
        return relation(depth, (">" if strictly else ">=") if outcome else ("<=" if strictly else "<"))

    def _difference(self, comparison: Compare) -> Polynomial:
        spend(30)
        self.comparisons.append(comparison)
        return self.value(comparison.left - comparison.right)

    def value(self, expr: Expr) -> Polynomial:
        return self.term(normal(expr, self.quantities))

    def _quantified(self, condition: Condition) -> Formula:
        body, index = condition.args
        if isinstance(condition, Exists):
            return self.formula(rename(body, {index: self.name(index.size)}))
        switch, new = self._named(condition)
        if new:
            self._universals.append((relation(switch, "<="), body, (index,)))
        return relation(switch, ">")

    def _other(self, node: Basic) -> Polynomial:
        if type(node) is Entry and node.name in self.quantities and not self.quantities[node.name].definite:
            return self._declared(node, self.quantities[node.name])
        value, new = self._named(node)
        if not new:
            return value
        if isinstance(node, Symbol | Index):
            self.require(compare(value, ">=", constant(1)))
            if isinstance(node, Index):
                self.require(compare(value, "<=", self.value(node.size)))
        elif isinstance(node, Delta):
            same, other = (self.formula(Compare(node.args[0], sign, node.args[1])) for sign in ("=", "!="))
            self.require(either(both(other, relation(value, "=")), both(same, compare(value, "=", constant(1)))))
        elif node.is_Pow:
            base = self.term(node.base)
            self.require(either(relation(base, "<="), relation(value, ">")))
            self.require(either(relation(base, "="), relation(value, "!=")))
        elif isinstance(node, Greatest):
            self._bound_greatest(node)
        elif isinstance(node, Entry) and node.name in self.quantities and len(set(node.indices[-2:])) == 1:
            if definite := self.quantities[node.name].definite:
                self.require(relation(value, ">" if definite == "positive" else ">="))
        else:
            if isinstance(node, Total):
                self.sums.append(node)
            elif isinstance(node, Opaque | Apply):
                self._calls.append(node.as_apply() if isinstance(node, Opaque) else node)
            if is_nonnegative(node, self.quantities) and not is_partial(node):
                self.require(relation(value, ">" if is_positive(node, self.quantities) else ">="))
        return value

    def _bound_greatest(self, node: Greatest) -> None:
        """If any index meets the condition, the greatest is at least its term, and is attained."""
        body, condition, index = node.args
        best = {index: self.name(index.size)}
        attained = rename(AllOf(taken(condition, True), Compare(node, "=", body)), best)
        self.value(rename(body, best))  # so that its sums are known before the laws of sums are chosen
        excused = [taken(condition, False), taken(defined(Compare(body, "=", 0)), False)]
        if not is_partial(condition):
            self.assume(AnyOf(*excused, AllOf(attained, Compare(node, ">=", body))), index)
