"""Questions about expressions that the declarations of one problem answer."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from sympy import Add, Basic, Expr, Mul, Rational, S, log

from derive.algebra.derivative import chain_rule, depends_on
from derive.algebra.expr import Apply, Entry, Index, Opaque, Total, Within, free_indices, names_in
from derive.algebra.normal import is_nonnegative, is_positive, monomials, normal
from derive.algebra.printing import text
from derive.algebra.quantity import Bound, Quantities, Quantity
from derive.algebra.substitute import rebound, substitute
from derive.algebra.tidy import tidy
from derive.duality.problem import Constraint, Problem

AT_LEAST_ZERO = Bound(Fraction(0))


class Term(NamedTuple):
    """Total(weight * core, *bound). No variable is in the weight, and the core is no sum or multiple."""

    weight: Expr
    bound: tuple[Index, ...]
    core: Expr

    @property
    def expression(self) -> Expr:
        return Total(self.weight * self.core, *self.bound)


class Elementwise(NamedTuple):
    """scale * entry + shift, for one entry of one variable and a scale that cannot be zero."""

    entry: Entry
    scale: Expr
    shift: Expr


@dataclass(frozen=True)
class Scope:
    problem: Problem
    data_vary: bool = False  # whether data count as multipliers, so that a condition on them is part of a domain

    @cached_property
    def variables(self) -> tuple[str, ...]:
        return tuple(quantity.name for quantity in self.problem.variables)

    @cached_property
    def multipliers(self) -> dict[str, Entry]:
        """Each at the indices of its constraint."""
        return {c.multiplier: Entry(c.multiplier, *c.indices) for c in self.problem.constraints if c.multiplier}

    @cached_property
    def quantities(self) -> dict[str, Quantity]:
        """The declarations, and that the multipliers of inequalities are nonnegative or semidefinite."""
        quantities = dict(self.problem.symbols)
        for constraint in (c for c in self.problem.constraints if c.multiplier in quantities):
            name = constraint.multiplier
            if constraint.is_inequality:
                quantities[name] = replace(quantities[name], low=AT_LEAST_ZERO)
            elif isinstance(constraint.relation, Within) and constraint.relation.is_matrix_inequality:
                quantities[name] = replace(quantities[name], definite="semi")
        return quantities

    @cached_property
    def feasible(self) -> dict[str, Quantity]:
        """The same, and the signs that constraints give to variables."""
        signed = {entry.name for c in self.problem.constraints if (entry := self.signed_by(c))}
        return {name: replace(q, low=AT_LEAST_ZERO) if name in signed else q for name, q in self.quantities.items()}

    @cached_property
    def expressions(self) -> tuple[Expr, ...]:
        return self.problem.objective, *(constraint.expression for constraint in self.problem.constraints)

    @cached_property
    def has_unspecified_constraint(self) -> bool:
        calls = (call for expr in self.expressions[1:] for call in expr.atoms(Opaque, Apply))
        return any(type(call) in (Opaque, Apply) and self.varies(call) for call in calls)

    def entry(self, name: str) -> Entry:
        """A variable at distinct free indices: the author's, where they can be found."""
        written = {e for expr in self.expressions for e in expr.atoms(Entry) if e.name == name and type(e) is Entry}
        written = {entry for entry in written if len(set(entry.indices)) == len(entry.indices)}
        axes = self.problem.symbols[name].axes
        made = Entry(name, *(Index(f"#v{position}", size) for position, size in enumerate(axes)))
        return min(written, key=lambda e: (any(len(i.name) > 1 for i in e.indices), str(e)), default=made)

    def varies(self, node: Basic) -> bool:
        return any(depends_on(node, name) for name in self.variables)

    def sign(self, expr: Expr) -> int:
        """1 if it is shown to be nonnegative, -1 if nonpositive, else 0."""
        return 1 if self._shows(is_nonnegative, expr) else -self._shows(is_nonnegative, -expr)

    def is_positive(self, expr: Expr) -> bool:
        return self._shows(is_positive, expr)

    def _shows(self, test: Callable[[Expr, Quantities], bool], expr: Expr) -> bool:
        """A datum may be measured from either end of its interval: 1 - τ is positive if τ < 1."""
        if test(expr, self.quantities):
            return True
        for entry in sorted(expr.atoms(Entry), key=str):
            declared = self.quantities.get(entry.name, Quantity(entry.name))
            if type(entry) is not Entry or declared.signs or len(set(entry.indices)) < len(entry.indices):
                continue
            for bound, side in ((declared.low, 1), (declared.high, -1)):
                if bound and (bound.value or side < 0):
                    room = replace(declared, low=Bound(Fraction(0), bound.strict), high=None)
                    measured = substitute(expr, entry, Rational(bound.value) + side * entry)
                    if test(measured, {**self.quantities, entry.name: room}):
                        return True
        return expr.is_Mul and all(self._shows(test, factor) for factor in expr.args)

    def is_nonzero(self, expr: Expr) -> bool:
        return self.is_positive(expr**2) or self.is_positive(expr) or self.is_positive(-expr)

    def has_multiplier(self, node: Basic) -> bool:
        if self.data_vary:
            return bool(names_in(node).difference(self.variables))
        return not names_in(node).isdisjoint(self.multipliers)

    def rate(self, expr: Expr, entry: Entry) -> Expr:
        """The coefficient of an entry. That of a symmetric matrix is not shared with its mirror image."""
        return normal(chain_rule(expr, entry), self.quantities)

    def tidy(self, expr: Expr) -> Expr:
        return tidy(expr, self.problem.symbols, self.multipliers)

    def text(self, node: Basic) -> str:
        return text(node, self.problem.symbols)

    def factored(self, product: Expr) -> tuple[Expr, list[Expr]]:
        """The constant factor, and the factors that vary."""
        varying = [factor for factor in Mul.make_args(product) if self.varies(factor)]
        return Mul(*(factor for factor in Mul.make_args(product) if factor not in varying)), varying

    def opened(self, varying: list[Expr]) -> Expr | None:
        """A product such as p (log p - 1) multiplied out, so that its logarithms show."""
        for factor in varying:
            if len(varying) > 1 and factor.is_Add and any(self.varies(part) for part in factor.atoms(log)):
                others = Mul(*(other for other in varying if other is not factor))
                return Add(*(others * term for term in factor.args))
        return None

    def terms(self, expr: Expr, weight: Expr = S.One, bound: tuple[Index, ...] = ()) -> Iterator[Term]:
        """Its terms, with nothing nonlinear multiplied out."""
        constant, varying = self.factored(expr)
        weight, core = weight * constant, self.opened(varying) or Mul(*varying)
        if core.is_Add:
            for term in core.args:
                yield from self.terms(term, weight, bound)
        elif isinstance(core, Total):
            core = rebound(core, frozenset((*bound, *free_indices(weight))))
            yield from self.terms(core.body, weight, bound + core.indices)
        else:
            yield Term(weight, bound, core)

    def degree(self, expr: Expr) -> int | None:
        """Its degree in the variables as it is written; None if it is no polynomial."""
        if not self.varies(expr):
            return 0
        if type(expr) is Entry:
            return 1
        if isinstance(expr, Total):
            return self.degree(expr.body)
        if expr.is_Pow and expr.exp.is_Integer and expr.exp > 0:
            inner = self.degree(expr.base)
            return inner and inner * int(expr.exp)
        if not (expr.is_Add or expr.is_Mul):
            return None
        degrees = [degree for part in expr.args if (degree := self.degree(part)) is not None]
        return None if len(degrees) < len(expr.args) else (max if expr.is_Add else sum)(degrees)

    def is_affine(self, expr: Expr) -> bool:
        return self.degree(expr) in (0, 1)

    def elementwise(self, expr: Expr) -> Elementwise | None:
        if not self.is_affine(expr):
            return None
        terms = [term for term in monomials(expr, self.quantities) if any(map(self.varies, term.factors))]
        entries = {factor for term in terms for factor in term.factors if self.varies(factor)}
        if len(entries) != 1 or any(term.bound for term in terms):
            return None
        (entry,) = entries
        if not isinstance(entry, Entry) or len(set(entry.indices)) < len(entry.indices):
            return None
        scale = self.rate(Add(*(term.coefficient * Mul(*term.factors) for term in terms)), entry)
        return Elementwise(entry, scale, substitute(expr, entry, 0)) if self.is_nonzero(scale) else None

    def signed_by(self, constraint: Constraint) -> Entry | None:
        """The variable v, if the constraint says v ≥ 0."""
        bound = self.elementwise(constraint.expression) if constraint.is_inequality else None
        return bound.entry if bound and bound.shift == 0 and self.is_positive(-bound.scale) else None
