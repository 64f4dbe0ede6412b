"""From expressions to a System. Subclasses say what becomes of arrays, sums and quantifiers."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from fractions import Fraction
from functools import reduce

import sympy
from sympy import Basic, Expr

from derive.algebra.evaluate_numbers import power, sign
from derive.algebra.expr import Absolute, AllOf, AnyOf, Compare, Condition, Holds, Implies, Maximum, Within
from derive.algebra.quantity import Quantity
from derive.prove.logic import taken
from derive.prove.setting import Unsupported
from derive.prove.system import (
    Exponential,
    Formula,
    Polynomial,
    System,
    add,
    both,
    compare,
    constant,
    either,
    junction,
    multiply,
    relation,
    subtract,
    value_of,
)

HIGHEST_POWER = 16


class Encoder(ABC):
    """Each function that is no polynomial gets a new unknown, and a law that binds it only where it is defined."""

    def __init__(self) -> None:
        self.system = System()

    @abstractmethod
    def _other(self, node: Basic) -> Polynomial:
        """An entry, a size, or a node that binds an index."""

    @abstractmethod
    def _quantified(self, condition: Condition) -> Formula: ...

    @abstractmethod
    def _membership(self, membership: Within, outcome: bool) -> Formula: ...

    @abstractmethod
    def _key(self, node: Basic) -> Hashable:
        """What two occurrences must share to have the same value."""

    def _difference(self, comparison: Compare) -> Polynomial:
        return subtract(self.term(comparison.left), self.term(comparison.right))

    def require(self, *formulas: Formula) -> None:
        self.system.formulas.extend(formulas)

    def formula(self, condition: Condition) -> Formula:
        """The condition must be as `settled` and `taken` leave it."""
        if isinstance(condition, Within):
            return self._membership(condition, True)
        if isinstance(condition, Implies):
            return self._membership(condition.args[0], False)
        if isinstance(condition, Compare):
            return relation(self._difference(condition), condition.sign)
        if isinstance(condition, AllOf | AnyOf):
            return junction(isinstance(condition, AllOf), map(self.formula, condition.args))
        return self._quantified(condition)

    def term(self, node: Expr) -> Polynomial:
        if node.is_Rational:
            return constant(node.p if node.q == 1 else Fraction(node.p, node.q))
        if node.is_Add:
            return add(*map(self.term, node.args))
        if node.is_Mul:
            return reduce(multiply, map(self.term, node.args))
        if node.is_Pow:
            return self._power(node)
        if isinstance(node, Holds):
            return self._indicator(self._key(node), *(self.formula(taken(node.args[0], way)) for way in (True, False)))
        if isinstance(node, Maximum | Absolute | sympy.Abs):
            choices = [self.term(choice) for choice in node.args]
            return self._maximum(node, choices if isinstance(node, Maximum) else [*choices, subtract({}, *choices)])
        if isinstance(node, sympy.sign):
            above, below = (Holds(Compare(node.args[0], way, 0)) for way in "><")
            return subtract(self.term(above), self.term(below))
        if isinstance(node, sympy.tanh):
            return self.term(1 - 2 / (sympy.exp(2 * node.args[0]) + 1))
        if node is sympy.E or isinstance(node, sympy.exp | sympy.log):
            return self._transcendental(node)
        return self._other(node)

    def _declared(self, key: Hashable, quantity: Quantity) -> Polynomial:
        """The unknown for one entry of an array, with the facts declared of it."""
        value, new = self._named(key)
        if new and quantity.signs:
            self.system.signs.add(self.system.unknowns[key])
        for bound, way in ((quantity.low, ">"), (quantity.high, "<")):
            if new and bound:
                self.require(compare(value, way if bound.strict else way + "=", constant(bound.value)))
        return value

    def _named(self, key: Hashable) -> tuple[Polynomial, bool]:
        """An unknown, and whether it is new and so still lacks its law."""
        new = key not in self.system.unknowns
        return self.system.unknown(key), new

    def _indicator(self, key: Hashable, true: Formula, false: Formula) -> Polynomial:
        if isinstance(true, bool):
            return constant(int(true))
        value, new = self._named(key)
        if new:
            self.require(either(both(true, compare(value, "=", constant(1))), both(false, relation(value, "="))))
        return value

    def _maximum(self, node: Expr, choices: list[Polynomial]) -> Polynomial:
        for choice in choices:
            if all(compare(choice, ">=", other) is True for other in choices):
                return choice
        value, new = self._named(self._key(node))
        if new:
            self.require(*(compare(value, ">=", choice) for choice in choices))
            self.require(either(*(compare(value, "=", choice) for choice in choices)))
        return value

    def _power(self, node: Expr) -> Polynomial:
        base, exponent = self.term(node.base), value_of(self.term(node.exp))
        if not isinstance(exponent, int | Fraction):
            return self._other(node)
        if max(abs(exponent.numerator), exponent.denominator) > HIGHEST_POWER:
            raise Unsupported("a power is too high")
        if exponent.denominator > 1:
            base = self._root(node.base, base, exponent.denominator)
        if exponent < 0:
            base = self._reciprocal((self._key(node.base), "reciprocal", exponent.denominator), base)
        return reduce(multiply, [base] * abs(exponent.numerator), constant(1))

    def _root(self, node: Expr, base: Polynomial, degree: int) -> Polynomial:
        number = value_of(base)
        if (
            number is not None
            and sign(number) >= 0
            and isinstance(root := power(number, Fraction(1, degree)), Fraction)
        ):
            return constant(root)
        value, new = self._named((self._key(node), "root", degree))
        if new:
            law = both(relation(value, ">="), compare(reduce(multiply, [value] * degree), "=", base))
            self.require(either(relation(base, "<"), law))
        return value

    def _reciprocal(self, key: Hashable, base: Polynomial) -> Polynomial:
        if number := value_of(base):
            return constant(power(number, -1))
        value, new = self._named(key)
        if new:
            self.require(either(relation(base, "="), compare(multiply(value, base), "=", constant(1))))
        return value

    def _transcendental(self, node: Expr) -> Polynomial:
        argument = self.term(node.args[0]) if node.args else constant(1)
        value, new = self._named(self._key(node))
        if new and isinstance(node, sympy.log):
            self.system.exponentials.append(Exponential(argument, value))
        elif new:
            self.require(relation(value, ">"))
            self.system.exponentials.append(Exponential(value, argument))
        return value
