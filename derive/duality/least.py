"""The infimum of any expression over some of its arrays. A conjugate is one: f*(y) = -inf (f(x) - yx)."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

from sympy import Add, Basic, Expr, Tuple

from derive.algebra.expr import (
    AllOf,
    Condition,
    Entry,
    ForAll,
    Index,
    Indicator,
    Inverse,
    Opaque,
    Total,
    bound_by,
    free_indices,
    names_in,
)
from derive.algebra.normal import TooLarge, normal
from derive.algebra.quantity import Quantities, Quantity
from derive.algebra.substitute import rebound
from derive.duality.derivation import Equation
from derive.duality.domains import with_matrix_domains
from derive.duality.infimum import infimum
from derive.duality.problem import Problem
from derive.duality.scope import Scope
from derive.duality.separation import NoClosedForm


@dataclass(frozen=True)
class Least:
    """The infimum is `value` where every condition of `domain` holds, and -∞ elsewhere."""

    value: Expr
    domain: tuple[Condition, ...]
    minimisers: tuple[Equation, ...]  # of those variables that have a formula
    partial: bool = False  # it may also be finite on the boundary of the domain, where `value` does not say


def least_value(expr: Expr, variables: tuple[str, ...], quantities: Quantities) -> Least | None:
    """None where there is no closed form, or the infimum is -∞ whatever the other arrays are.

    What is declared of a variable is its domain. A free index of `expr` is held fixed, and is free in the result.
    """
    names = names_in(expr)
    shapes = {entry.name: tuple(index.size for index in entry.indices) for entry in expr.atoms(Entry)}
    known = (quantities.get(name) or Quantity(name, shapes.get(name, ())) for name in sorted(names))
    return _least(expr, tuple(name for name in variables if name in names), tuple(known))


@lru_cache(maxsize=256)
def _least(expr: Expr, variables: tuple[str, ...], quantities: tuple[Quantity, ...]) -> Least | None:
    free = frozenset(free_indices(expr))
    expr = _unshadowed(expr.replace(Indicator, _one_by_one), free)
    held = {name: _held_indices(expr, name, free) for name in variables}
    if None in held.values():
        return None
    cuts = {name: len(indices or ()) for name, indices in held.items()}
    expr = expr.xreplace({e: Entry(e.name, *e.indices[cuts[e.name] :]) for e in expr.atoms(Entry) if cuts.get(e.name)})
    by_name = {quantity.name: quantity for quantity in quantities}
    unknown = [replace(by_name[name], role="variable", axes=by_name[name].axes[cuts[name] :]) for name in variables]
    data = [replace(q, role="data") if q.role == "variable" else q for q in quantities if q.name not in variables]
    # As written it shows its functions. Multiplied out it shows which factors are constant, as in Σ exp(aᵢ - ν).
    for expand in (False, True):
        with suppress(NoClosedForm, TooLarge):
            objective = normal(expr, {q.name: q for q in (*unknown, *data)}) if expand else expr
            problem = with_matrix_domains(Problem("min", objective, (), (*unknown, *data)))
            found = infimum(objective, Scope(problem, data_vary=True))
            minimisers = (
                Equation(Entry(e.entry.name, *held[e.entry.name] or (), *e.entry.indices), e.expression)
                for e in found.minimisers
            )
            return Least(found.value, found.domain, tuple(minimisers), found.partial)
    return None


def _one_by_one(condition: Condition) -> Expr:
    if isinstance(condition, ForAll):
        return Total(_one_by_one(condition.args[0]), condition.args[1])
    return Add(*map(_one_by_one, condition.args)) if isinstance(condition, AllOf) else Indicator(condition)


def _unshadowed(node: Basic, free: frozenset[Index]) -> Basic:
    return node.replace(lambda part: bool(free.intersection(bound_by(part))), lambda part: rebound(part, free))


def _held_indices(expr: Expr, name: str, free: frozenset[Index]) -> tuple[Index, ...] | None:
    """The free indices that lead every entry of a variable, as in x_i log x_i. None if entries differ in them."""
    entries = [entry for entry in expr.atoms(Entry) if entry.name == name]
    leads = {tuple(index for index in entry.indices if index in free) for entry in entries} or {()}
    lead = leads.pop()
    is_whole = name in names_in(Tuple(*expr.atoms(Opaque, Inverse)))
    return None if leads or (lead and is_whole) or any(e.indices[: len(lead)] != lead for e in entries) else lead
