"""Rearrangements of conditions: claims, negation, and where a formula is defined."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce

import sympy
from sympy import Basic

from derive.algebra.evaluate import can_be_infinite
from derive.algebra.expr import (
    AllOf,
    AnyOf,
    Array,
    Compare,
    Condition,
    Determinant,
    Exists,
    ForAll,
    Greatest,
    Holds,
    Implies,
    Inverse,
    Inverted,
    Total,
    Within,
    free_indices,
)
from derive.algebra.quantity import Quantities, Quantity
from derive.algebra.substitute import entry_of
from derive.prove.infinities import extended, in_finite_terms, is_extended

TRUE = AllOf()
_OPPOSITE = {"=": "!=", "!=": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}


@dataclass(frozen=True)
class Claim:
    """At every index where the premises hold, the conclusion holds or is undefined."""

    premises: tuple[Condition, ...]
    conclusion: Condition

    @cached_property
    def statement(self) -> Condition:
        return Implies(all_of(*self.premises), self.conclusion) if self.premises else self.conclusion

    @cached_property
    def failure(self) -> Condition:
        return somewhere(settled(self.statement, False))

    @cached_property
    def success(self) -> Condition:
        return somewhere(all_of(*self.premises, self.conclusion))

    @cached_property
    def occasion(self) -> Condition:
        """That the claim says something: its premises hold at an index where its conclusion is defined."""
        parts = [settled(premise, True) for premise in self.premises]
        if is_partial(self.conclusion):
            parts.append(defined(self.conclusion))
        return somewhere(all_of(*parts))


def claims_of(goal: Condition, premises: tuple[Condition, ...] = ()) -> Iterator[Claim]:
    if isinstance(goal, AllOf):
        for part in goal.args:
            yield from claims_of(part, premises)
    elif isinstance(goal, Implies):
        yield from claims_of(goal.args[1], (*premises, *conjuncts(goal.args[0])))
    elif isinstance(goal, ForAll) and goal.args[1] not in free_indices(AllOf(*premises)):
        yield from claims_of(goal.args[0], premises)
    else:
        yield Claim(premises, goal)


def prepared(node: Basic, quantities: Quantities) -> Basic:
    """The node as the methods of proof take it: nothing is infinite, and what may be singular shows it."""
    doubtful = (e for e in node.atoms(Inverse) if quantities.get(e.name, Quantity("")).definite != "positive")
    return in_finite_terms(node.xreplace({entry: Inverted(entry.matrix, *entry.indices) for entry in doubtful}))


def conjuncts(condition: Condition) -> Iterator[Condition]:
    if isinstance(condition, AllOf):
        for part in condition.args:
            yield from conjuncts(part)
    else:
        yield condition


def opened(hypothesis: Condition) -> Iterator[Condition]:
    """Its parts, with "for all" left to their free indices."""
    for part in conjuncts(hypothesis):
        yield from opened(part.args[0]) if isinstance(part, ForAll) else [part]


def all_of(*conditions: Condition) -> Condition:
    parts = list(dict.fromkeys(conjuncts(AllOf(*conditions))))
    return parts[0] if len(parts) == 1 else AllOf(*parts)


def somewhere(condition: Condition) -> Condition:
    return reduce(Exists, free_indices(condition), condition)


def everywhere(condition: Condition) -> Condition:
    return reduce(ForAll, free_indices(condition), condition)


def settled(condition: Condition, outcome: bool) -> Condition:
    """That the condition is defined and has this outcome, said without Implies except to deny a Within."""
    return _with_outcome(condition, outcome, True)


def taken(condition: Condition, outcome: bool) -> Condition:
    """That the condition has this outcome, whatever values its undefined parts are given."""
    return _with_outcome(condition, outcome, False)


@lru_cache(maxsize=4096)
def _with_outcome(condition: Condition, outcome: bool, strict: bool) -> Condition:
    if is_extended(condition):
        return _with_outcome(in_finite_terms(condition), outcome, strict)
    if isinstance(condition, Within):
        plain = condition if outcome else Implies(condition, AnyOf())
        return all_of(defined(condition), plain) if strict else plain
    if isinstance(condition, Compare):
        plain = condition if outcome else Compare(condition.left, _OPPOSITE[condition.sign], condition.right)
        return all_of(defined(condition), plain) if strict else plain
    every = isinstance(condition, AllOf | ForAll) == outcome
    if isinstance(condition, Exists | ForAll):
        return (ForAll if every else Exists)(_with_outcome(condition.args[0], outcome, strict), condition.args[1])
    parts = [_with_outcome(part, outcome, strict) for part in condition.args]
    if isinstance(condition, Implies):
        parts[0] = _with_outcome(condition.args[0], not outcome, strict)
    return all_of(*parts) if every else AnyOf(*parts)


@lru_cache(maxsize=4096)
def is_partial(node: Basic) -> bool:
    """Whether some part of it can be undefined."""
    return asked_by(node) != TRUE or any(map(is_partial, node.args))


def is_guarded(node: Basic) -> bool:
    """Whether it can be defined although a part of it is not."""
    if not is_partial(node):
        return False
    if isinstance(node, Greatest):
        return any(map(is_partial, node.args))
    if isinstance(node, Condition) and not isinstance(node, Compare | Within):
        return True
    return (node.is_Mul and any(isinstance(factor, Holds) for factor in node.args)) or any(map(is_guarded, node.args))


@lru_cache(maxsize=4096)
def defined(node: Basic) -> Condition:
    """A condition that holds wherever the evaluator gives the node a value."""
    if not is_partial(node) or can_be_infinite(node):
        return TRUE
    if isinstance(node, Condition) and not isinstance(node, Compare | Within):
        return AnyOf(settled(node, True), settled(node, False))
    if isinstance(node, Total | Array):
        return reduce(ForAll, node.indices, defined(node.body))
    if isinstance(node, Greatest):
        body, condition, index = node.args
        each = [ForAll(AnyOf(taken(condition, False), defined(body)), index)] if is_partial(body) else []
        return all_of(asked_by(node), *each)
    parts = all_of(*map(defined, node.args), asked_by(node))
    guards = [settled(factor.args[0], False) for factor in node.args if node.is_Mul and isinstance(factor, Holds)]
    return AnyOf(*guards, parts) if guards else parts


def domain_of(expr: Basic) -> tuple[Condition, ...]:
    """Hypotheses that say where an expression, such as an objective, is defined and finite."""
    parts = extended(expr)
    return tuple(opened(AllOf(parts.finite, defined(parts.value))))


def asked_by(node: Basic) -> Condition:
    """What the outermost function asks of its arguments. An Inverse is taken to be of a definite matrix."""
    if isinstance(node, Inverted):
        return Compare(Determinant(node.matrix), "!=", 0)
    if isinstance(node, Within) and node.is_matrix_inequality:
        matrix = node.array
        return reduce(ForAll, matrix.indices, Compare(matrix.body, "=", entry_of(matrix, *matrix.indices[::-1])))
    if isinstance(node, Greatest):
        return Exists(settled(node.args[1], True), node.args[2])
    if isinstance(node, sympy.log):
        return Compare(node.args[0], ">", 0)
    if not node.is_Pow or node.base.is_positive:
        return TRUE
    if node.exp.is_Integer:
        return Compare(node.base, "!=", 0) if node.exp < 0 else TRUE
    if node.exp.is_Rational:
        return Compare(node.base, ">" if node.exp < 0 else ">=", 0)
    # Whether a symbolic power is defined turns on whether its exponent is whole. This much is necessary.
    return AnyOf(Compare(node.base, "!=", 0), Compare(node.exp, ">=", 0))
