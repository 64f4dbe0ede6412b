"""Derivatives by one entry of an array."""

import sympy
from sympy import Add, Basic, Expr, Mul, S, Tuple

from derive.algebra.expr import (
    Absolute,
    Compare,
    Delta,
    Entry,
    Greatest,
    Holds,
    Inverse,
    Maximum,
    Opaque,
    Total,
    fresh,
)
from derive.algebra.normal import TooLarge, normal
from derive.algebra.quantity import Quantities
from derive.algebra.substitute import rename


def derivative(expr: Expr, entry: Entry, quantities: Quantities) -> Expr:
    """The partial derivative, in normal form. At a kink it is one of the subgradients."""
    return normal(chain_rule(expr, entry), quantities)


def depends_on(node: Basic, name: str) -> bool:
    if isinstance(node, Entry):
        return node.name == name
    if isinstance(node, Opaque):
        return any(variable.name == name for variable in node.args[1])
    return any(depends_on(part, name) for part in node.args)


def chain_rule(expr: Expr, entry: Entry) -> Expr:
    """The partial derivative with nothing multiplied out, and its deltas still in place."""
    if not depends_on(expr, entry.name) or isinstance(expr, Holds | sympy.sign):
        return S.Zero
    if isinstance(expr, Inverse):
        (row, column), (left, right) = expr.indices, entry.indices
        return -Inverse(expr.name, row, left) * Inverse(expr.name, right, column)
    if isinstance(expr, Entry):
        return Mul(*(Delta(*pair) for pair in zip(expr.indices, entry.indices, strict=True) if pair[0] != pair[1]))
    if isinstance(expr, Opaque):
        head, of, by = expr.args
        return Opaque(head, of, Tuple(*by, entry))
    if isinstance(expr, Total):
        names = {index: fresh(index.size) for index in expr.indices if index in entry.indices}
        body = chain_rule(rename(expr.body, names), entry)
        return Total(body, *(names.get(index, index) for index in expr.indices)) if body != 0 else body
    if isinstance(expr, Greatest):
        # The mean over the indices that attain it.
        index = fresh(expr.args[2].size)
        body, condition = (rename(part, {expr.args[2]: index}) for part in expr.args[:2])
        attains = Holds(condition) * Holds(Compare(body, "=", expr))
        return Total(attains * chain_rule(body, entry), index) / Total(attains, index)
    return Add(
        *(
            _partial(expr, position) * chain_rule(argument, entry)
            for position, argument in enumerate(expr.args)
            if depends_on(argument, entry.name)
        )
    )


def _partial(expr: Expr, position: int) -> Expr:
    """The derivative of a node by one of its own arguments."""
    argument, before, after = expr.args[position], expr.args[:position], expr.args[position + 1 :]
    if expr.is_Add:
        return S.One
    if expr.is_Mul:
        return Mul(*before, *after)
    if expr.is_Pow:
        return expr * sympy.log(expr.base) if position else expr.exp * expr.base ** (expr.exp - 1)
    if isinstance(expr, sympy.exp):
        return expr
    if isinstance(expr, sympy.log):
        return 1 / argument
    if isinstance(expr, sympy.tanh):
        return 1 - expr**2
    if isinstance(expr, Absolute | sympy.Abs):
        return sympy.sign(argument)
    if isinstance(expr, Maximum | sympy.Max):
        # A tie goes to the first of the largest.
        wins = [Compare(argument, ">", other) for other in before] + [Compare(argument, ">=", other) for other in after]
        return Mul(*map(Holds, wins))
    raise TooLarge(f"there is no rule for the derivative of {type(expr).__name__}")
