"""The rule that gives each primal variable from a dual optimum."""

from collections.abc import Iterator
from itertools import combinations, product
from typing import NamedTuple

from sympy import Expr, S, sqrt

from derive.algebra.derivative import derivative
from derive.algebra.expr import AllOf, Compare, Condition, Entry, Index, Maximum, Within, free_indices, names_in
from derive.algebra.substitute import rename, substitute
from derive.duality.convexity import radii
from derive.duality.derivation import CaseTable, Equation, Lift, Recovery
from derive.duality.functions import recognise
from derive.duality.scope import Scope

_UNSOLVED = (
    "Stationarity does not give it. Solve the equalities and the inequalities whose multipliers are positive as "
    "equations, subject to the other constraints."
)
_UNSOLVED_WITH_A_NORM = (
    "Stationarity does not give it. Solve stationarity, the equalities and complementary slackness together, subject "
    "to the other constraints."
)
_UNSOLVED_IN_A_CONE = "Stationarity does not give it. Solve complementary slackness, subject to the constraints."
_NO_INDEX = " If the condition is never met, any value that meets the KKT conditions will do."


class _Tight(NamedTuple):
    """An expression that is zero at every optimum, wherever the premises hold."""

    zero: Expr
    premises: tuple[Compare, ...]

    @property
    def indices(self) -> tuple[Index, ...]:
        return free_indices(AllOf(Compare(self.zero, "=", 0), *self.premises))


def _tight(scope: Scope, tables: tuple[CaseTable, ...]) -> Iterator[_Tight]:
    yield from (_Tight(c.expression, ()) for c in scope.problem.constraints if c.is_equality)
    bounds = {c.multiplier: scope.elementwise(c.expression) for c in scope.problem.constraints if c.is_inequality}
    tights = [
        _Tight(case.consequences[0].left - case.consequences[0].right, case.premises)
        for table in tables
        for case in table.cases
        if case.consequences[0].sign == "=" and not bounds[table.multiplier.name]
    ]
    yield from tights
    # A variable that sits on its own bound is one unknown fewer.
    for tight, (name, bound) in product(tights, bounds.items()):
        for entry in sorted(tight.zero.atoms(Entry), key=str) if bound else ():
            if bound and entry.name == bound.entry.name and entry.indices == tight.indices:
                names = dict(zip(bound.entry.indices, entry.indices, strict=True))
                if set(scope.multipliers[name].indices) == names.keys():
                    active = Compare(rename(scope.multipliers[name], names), ">", 0)
                    zero = substitute(tight.zero, bound.entry, -bound.shift / bound.scale)
                    yield _Tight(zero, (*tight.premises, active))


def _condition(premises: tuple[Compare, ...]) -> Condition | None:
    return AllOf(*premises) if premises[1:] else next(iter(premises), None)


def _from_one(entry: Entry, tights: list[_Tight], unknown: set[str], scope: Scope) -> Recovery | None:
    squared = entry in radii(scope)
    for tight in tights:
        if entry.indices or names_in(tight.zero) & unknown != {entry.name}:
            continue
        zero = tight.zero.xreplace({entry**2: entry}) if squared else tight.zero
        rate = derivative(zero, entry, scope.quantities)
        if not scope.varies(rate) and scope.is_nonzero(rate):
            value = -substitute(zero, entry, 0) / rate
            value = value if rate.is_number else scope.tidy(value)
            reason = "Where a multiplier is positive, its constraint is tight." if tight.premises else "By an equality."
            reason += _NO_INDEX if tight.premises else ""
            return Recovery(entry, sqrt(value) if squared else value, _condition(tight.premises), reason)
    return None


def _by_class(tight: _Tight, scope: Scope) -> list[_Tight]:
    """One equation for each value of a label that it holds."""
    declared = ((entry, scope.quantities.get(entry.name)) for entry in sorted(tight.zero.atoms(Entry), key=str))
    label = next((e for e, q in declared if q and q.signs and e.indices == tight.indices), None)
    if label is None:
        return [tight]
    return [_Tight(tight.zero.xreplace({label: S(y)}), (*tight.premises, Compare(label, "=", y))) for y in (1, -1)]


def _from_two(entry: Entry, tights: list[_Tight], unknown: set[str], scope: Scope) -> Recovery | None:
    """Two tight constraints give two scalars, as the offset and the margin of a ν-SVM."""
    for first, second in combinations([part for tight in tights for part in _by_class(tight, scope)], 2):
        names = (names_in(first.zero) | names_in(second.zero)) & unknown
        if entry.name not in names or len(names) != 2 or any(scope.quantities[name].axes for name in names):
            continue
        (other,) = (Entry(name) for name in names - {entry.name})
        apart = {index: Index(f"#{index.name}'", index.size) for index in second.indices}
        zeros = (first.zero, rename(second.zero, apart))
        (a, b), (c, d) = ([derivative(zero, e, scope.quantities) for e in (entry, other)] for zero in zeros)
        if all(rate.is_number for rate in (a, b, c, d)) and a * d != b * c:
            value = substitute(substitute(d * zeros[0] - b * zeros[1], entry, 0), other, 0) / (b * c - a * d)
            premises = (*first.premises, *(rename(premise, apart) for premise in second.premises))
            reason = "Two tight constraints give two unknowns." + _NO_INDEX
            return Recovery(entry, scope.tidy(value), _condition(premises), reason)
    return None


def _lower_bounds(entry: Entry, scope: Scope) -> list[Expr]:
    """All that holds a costly variable up, if nothing else holds it."""
    cost = derivative(scope.problem.objective, entry, scope.quantities)
    if scope.varies(cost) or not scope.is_positive(cost):
        return []
    bounds = []
    for constraint in scope.problem.constraints:
        own = {e for e in constraint.expression.atoms(Entry) if e.name == entry.name}
        if not own:
            continue
        written = own.pop()
        if (
            own
            or not constraint.is_inequality
            or sorted(written.indices, key=str) != sorted(constraint.indices, key=str)
        ):
            return []
        rate = derivative(constraint.expression, written, scope.quantities)
        if not rate.is_number or rate >= 0:
            return []
        names = dict(zip(written.indices, entry.indices, strict=True))
        bounds.append(rename(-substitute(constraint.expression, written, 0) / rate, names))
    return sorted(bounds, key=scope.varies)


def _direct_rules(scope: Scope, lifts: tuple[Lift, ...]) -> dict[str, Recovery]:
    """For the variables that follow from the other variables alone."""
    rules = {}
    for entry in map(scope.entry, scope.variables):
        if bounds := _lower_bounds(entry, scope):
            value = Maximum(*bounds) if bounds[1:] else bounds[0]
            rules[entry.name] = Recovery(entry, value, None, "It costs, so it is as small as its constraints allow.")
    for lift in lifts:
        rules[lift.entry.name] = Recovery(lift.entry, lift.term, None, "It is the term that it stands for.")
    return rules


def recovery(
    scope: Scope, minimisers: tuple[Equation, ...], lifts: tuple[Lift, ...], tables: tuple[CaseTable, ...]
) -> tuple[Recovery, ...]:
    rules = [Recovery(equation.entry, equation.expression, None, "By stationarity.") for equation in minimisers]
    tights, direct = list(_tight(scope, tables)), _direct_rules(scope, lifts)
    is_conic = any(isinstance(constraint.relation, Within) for constraint in scope.problem.constraints)
    calls = (recognise(term.core, scope) for expression in scope.expressions for term in scope.terms(expression))
    has_direction = any(call and call.over and not call.function.of_definite for call in calls)  # as a norm has
    unsolved = _UNSOLVED_IN_A_CONE if is_conic else _UNSOLVED_WITH_A_NORM if has_direction else _UNSOLVED
    while left := [scope.entry(name) for name in scope.variables if name not in {rule.entry.name for rule in rules}]:
        unknown = {entry.name for entry in left}
        ready = (r for name, r in direct.items() if name in unknown and not names_in(r.expression) & unknown)
        solved = (rule(entry, tights, unknown, scope) for rule in (_from_one, _from_two) for entry in left)
        stuck = min(left, key=lambda entry: (entry.name in direct, not entry.indices))
        rules.append(next(ready, None) or next(filter(None, solved), None) or Recovery(stuck, None, None, unsolved))
    return tuple(rules)
