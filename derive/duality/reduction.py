"""From the dual function to the dual problem: multipliers that only take up slack are dropped."""

from dataclasses import replace
from fractions import Fraction

from sympy import Expr, Mul, Pow, S

from derive.algebra.derivative import derivative
from derive.algebra.expr import AllOf, Compare, Condition, Entry, Within, free_indices, names_in
from derive.algebra.normal import is_positive, monomials, normal
from derive.algebra.quantity import Bound
from derive.algebra.substitute import rename, substitute
from derive.algebra.tidy import membership, relation
from derive.duality.derivation import Dual, Equation, Lift
from derive.duality.problem import Constraint
from derive.duality.scope import Scope


def distinct(constraints: tuple[Condition, ...], scope: Scope) -> tuple[Condition, ...]:
    """Without repeats, those that always hold, and α ≥ 0 beside α > 0."""
    forms: dict[Condition, Condition] = {}
    for constraint in constraints:
        forms.setdefault(normal(constraint, scope.problem.symbols), constraint)
    strict = [form for form in forms if isinstance(form, Compare) and form.sign in ("<", ">")]
    idle = {AllOf(), *(Compare(form.left, form.sign + "=", form.right) for form in strict)}
    return tuple(constraint for form, constraint in forms.items() if form not in idle)


def _is_envelope(constraint: Constraint) -> bool:
    """Whether it compares two arrays entry by entry, as t ≥ w does in an epigraph that the author wrote out."""
    entries = constraint.expression.atoms(Entry)
    is_entrywise = bool(constraint.indices) and all(entry.indices == constraint.indices for entry in entries)
    return is_entrywise and len(entries) == 2


def _spare(scope: Scope, lifts: tuple[Lift, ...]) -> list[str]:
    """The multipliers of simple bounds and of epigraphs, last first."""
    added = {lift.entry.name for lift in lifts}
    return [
        constraint.multiplier
        for constraint in reversed(scope.problem.constraints)
        if not constraint.is_equality
        and (
            scope.elementwise(constraint.expression)
            or names_in(constraint.relation) & added
            or _is_envelope(constraint)
        )
    ]


def _solved(name: str, equality: Compare, scope: Scope) -> Expr | None:
    """The multiplier's value, at its own indices, if the equality gives it entry by entry."""
    zero = normal(equality.left - equality.right, scope.quantities)
    terms = [term for term in monomials(zero, scope.quantities) if name in names_in(Mul(*term.factors))]
    if equality.sign != "=" or len(terms) != 1 or terms[0].bound:
        return None
    entry = next((f for f in terms[0].factors if isinstance(f, Entry) and f.name == name), None)
    if entry is None or sorted(entry.indices, key=str) != sorted(free_indices(zero), key=str):
        return None
    coefficient = scope.rate(zero, entry)
    if scope.has_multiplier(coefficient) or not scope.is_nonzero(coefficient):
        return None
    names = dict(zip(entry.indices, scope.multipliers[name].indices, strict=True))
    return scope.tidy(rename(-substitute(zero, entry, 0) / coefficient, names))


def _only_hurts(name: str, dual: Dual, scope: Scope) -> bool:
    """Whether nothing but its sign holds the multiplier, and the objective falls as it grows."""
    entry = scope.multipliers[name]
    if any(name in names_in(c) and c != Compare(entry, ">=", 0) for c in dual.constraints):
        return False
    positive = {**scope.quantities, name: replace(scope.quantities[name], low=Bound(Fraction(0), strict=True))}
    return is_positive(-derivative(dual.objective, entry, scope.quantities), positive)


def _value(name: str, dual: Dual, scope: Scope) -> Expr | None:
    values = (
        value for c in dual.constraints if isinstance(c, Compare) and (value := _solved(name, c, scope)) is not None
    )
    if name not in names_in(normal(dual.objective, scope.quantities)):
        return next(values, None) if len(dual.multipliers) > 1 else None
    if not scope.quantities[name].low:
        return None
    # One that the objective has is worth dropping only if its sign then holds by itself.
    free = next((value for value in values if scope.sign(value) > 0 and value.is_Add), None)
    return S.Zero if free is None and _only_hurts(name, dual, scope) else free


def _without(dual: Dual, entry: Entry, value: Expr, scope: Scope) -> Dual:
    constraints = []
    for old in dual.constraints:
        if old == Compare(entry, ">=", 0) and scope.sign(value) > 0:
            continue
        new = substitute(old, entry, value)
        if isinstance(new, Within):
            constraints.append(membership(new, scope.problem.symbols, scope.multipliers))
            continue
        changed = new != old and not any(map(scope.has_multiplier, new.atoms(Pow)))
        constraints.append(
            relation(new.left - new.right, new.sign, scope.problem.symbols, scope.multipliers) if changed else new
        )
    multipliers = tuple(name for name in dual.multipliers if name != entry.name)
    return Dual(
        substitute(dual.objective, entry, value), distinct(tuple(constraints), scope), multipliers, dual.partial
    )


def reduced(function: Dual, scope: Scope, lifts: tuple[Lift, ...]) -> tuple[Dual, tuple[Equation, ...]]:
    """The dual problem, and the multipliers that it drops."""
    dual, dropped = function, list[Equation]()
    for name in _spare(scope, lifts):
        if (value := _value(name, dual, scope)) is not None:
            entry = scope.multipliers[name]
            dual = _without(dual, entry, value, scope)
            dropped = [Equation(e.entry, scope.tidy(substitute(e.expression, entry, value))) for e in dropped]
            dropped.insert(0, Equation(entry, value))
    return dual, tuple(dropped)
