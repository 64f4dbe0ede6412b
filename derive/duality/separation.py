"""The Lagrangian split into a polynomial of degree two and one tabled function for each other variable."""

from dataclasses import replace
from typing import NamedTuple

from sympy import Add, Expr, Mul

from derive.algebra.derivative import chain_rule
from derive.algebra.expr import Apply, Entry, Index, Opaque, Total, free_indices
from derive.algebra.normal import vanishes
from derive.algebra.substitute import rename, substitute
from derive.duality.functions import norm, recognise
from derive.duality.functions.power import SQUARE
from derive.duality.functions.record import Applied, Function
from derive.duality.scope import Elementwise, Scope, Term


class NoClosedForm(Exception):
    """The message says what stands in the way."""


class Separable(NamedTuple):
    """The sum over the indices of `entry` of weight * φ(scale * entry + shift)."""

    entry: Entry
    function: Function
    weight: Expr
    scale: Expr
    shift: Expr
    over: tuple[Index, ...]
    written: Expr

    @property
    def outer(self) -> tuple[Index, ...]:
        return tuple(index for index in self.entry.indices if index not in self.over)

    @property
    def slope(self) -> Expr:
        """The derivative by `entry`, unexpanded. For functions of a scalar only."""
        argument = Entry("#argument")
        inner = chain_rule(self.function.of(argument, ()), argument)
        return self.weight * self.scale * substitute(inner, argument, self.scale * self.entry + self.shift)


def own_variable(applied: Applied, scope: Scope) -> Elementwise | None:
    """The variable whose entries are the arguments, one for one, if it may take any value that the function does."""
    simple = scope.elementwise(applied.argument)
    held = set(free_indices(scope.problem.objective))
    if not simple or set(simple.entry.indices) != set(applied.indices) - held:
        return None
    declared, function = scope.quantities[simple.entry.name], applied.function
    if declared.is_symmetric != function.of_definite or declared.high:
        return None
    if function.of_definite and not _is_symmetric(simple, applied.over, scope):
        return None
    if declared.definite or declared.low:
        from_zero = simple.shift == 0 and scope.is_positive(simple.scale) and not (declared.low and declared.low.value)
        return simple if function.restricted and from_zero and not (declared.definite and declared.low) else None
    return simple


def _is_symmetric(simple: Elementwise, over: tuple[Index, ...], scope: Scope) -> bool:
    mirror = rename(simple.shift, dict(zip(over, over[::-1], strict=True)))
    is_plain = set(simple.entry.indices[-2:]) == set(over) and set(over).isdisjoint(free_indices(simple.scale))
    return is_plain and vanishes(simple.shift - mirror, scope.quantities)


def _recognised(core: Expr, scope: Scope) -> Applied | None:
    """A square is left to the polynomial, unless it is that of a norm."""
    applied = recognise(core, scope)
    if not applied or applied.function != SQUARE:
        return applied
    inner = norm.recognise(applied.argument, scope)
    dual = inner and inner.function.dual_norm
    return inner._replace(function=norm.squared(inner.function, dual)) if inner and dual else None


def _separable(term: Term, scope: Scope) -> Separable | None:
    applied = _recognised(term.core, scope)
    if not applied or not (simple := own_variable(applied, scope)):
        return None
    entry = scope.entry(simple.entry.name)
    names = dict(zip(simple.entry.indices, entry.indices, strict=True))
    summed = (index for index in term.bound if index not in names or index in applied.over)
    weight = scope.tidy(rename(Total(term.weight * applied.factor, *summed), names))
    over = tuple(index for index in entry.indices if index in map(names.get, applied.over))
    front = Mul(*(factor for factor in Mul.make_args(term.weight) if not free_indices(factor)))
    written = front * Total(term.weight / front * term.core, *term.bound)
    scale, shift = rename(simple.scale, names), rename(simple.shift, names)
    # The function may have indices of its own, as f_i has.
    function = (_recognised(rename(term.core, names), scope) or applied).function
    return Separable(entry, function, weight, scale, shift, over, written)


def _alike(first: Separable, second: Separable, scope: Scope) -> bool:
    same = first.function == second.function and first.over == second.over
    return same and all(vanishes(e, scope.quantities) for e in (first.scale - second.scale, first.shift - second.shift))


def separate(lagrangian: Expr, scope: Scope) -> tuple[Expr, dict[str, Separable]]:
    polynomial = []
    separables: dict[str, Separable] = {}
    for term in scope.terms(lagrangian):
        if scope.degree(term.core) in (0, 1, 2):
            polynomial.append(term.expression)
            continue
        found = _separable(term, scope)
        earlier = separables.get(found.entry.name) if found else None
        if not found or (earlier and not _alike(earlier, found, scope)):
            raise NoClosedForm(_no_rule(term, scope))
        if earlier:
            found = found._replace(weight=found.weight + earlier.weight, written=found.written + earlier.written)
        separables[found.entry.name] = found
    return Add(*polynomial), separables


def _no_rule(term: Term, scope: Scope) -> str:
    if any(type(call) in (Opaque, Apply) for call in term.core.atoms(Opaque, Apply)):
        return "The functions are not specified, so the dual function stays an infimum."
    plain = Scope(replace(scope.problem, constraints=()))
    unsigned = [f for f in Mul.make_args(term.weight) if not scope.has_multiplier(f) and not plain.sign(f)]
    hint = f" The sign of its weight {scope.text(Mul(*unsigned))} is not declared." if unsigned else ""
    return f"There is no rule for the term {scope.text(term.core)} where it stands.{hint}"
