"""Derivatives by one entry of an array."""

import sympy
from sympy import Add, Basic, Expr, Mul, S, Tuple

from derive.algebra.build import differentiated, inverse_entry
from derive.algebra.expr import (
    Apply,
    Array,
    Compare,
    Delta,
    Determinant,
    Entry,
    Greatest,
    Holds,
    Index,
    Indicator,
    Inverse,
    Inverted,
    Maximum,
    Opaque,
    Total,
    names_in,
)
from derive.algebra.normal import TooLarge, normal
from derive.algebra.quantity import Quantities
from derive.algebra.substitute import apart, entry_of, rebound


def derivative(expr: Expr, entry: Entry, quantities: Quantities) -> Expr:
    """The partial derivative, in normal form. At a kink it is one of the subgradients.

    By a symmetric matrix it is the gradient among symmetric matrices, which is symmetric itself.
    """
    slope = chain_rule(expr, entry)
    if entry.name in quantities and quantities[entry.name].is_symmetric:
        *family, row, column = entry.indices
        slope = (slope + chain_rule(expr, Entry(entry.name, *family, column, row))) / 2
    return normal(slope, quantities)


def depends_on(node: Basic, name: str) -> bool:
    return name in names_in(node)


def chain_rule(expr: Expr, entry: Entry) -> Expr:
    """The partial derivative with nothing multiplied out, and its deltas still in place.

    Nodes that bind indices have their rules here. Every function of scalars gives its own, by SymPy's `fdiff`.
    """
    if not depends_on(expr, entry.name) or isinstance(expr, Holds | Indicator | sympy.sign):
        return S.Zero
    if isinstance(expr, Inverse | Inverted | Determinant):
        return _of_matrix(expr, entry)
    if isinstance(expr, Entry):
        return Mul(*(Delta(*pair) for pair in zip(expr.indices, entry.indices, strict=True) if pair[0] != pair[1]))
    if isinstance(expr, Opaque | Apply):
        return _of_unspecified(expr.as_apply() if isinstance(expr, Opaque) else expr, entry)
    if isinstance(expr, Total):
        expr = rebound(expr, frozenset(entry.indices))
        return _total(chain_rule(expr.body, entry), *expr.indices)
    if isinstance(expr, Greatest):
        # The mean over the indices that attain it.
        body, condition, index = rebound(expr, frozenset(entry.indices)).args
        attains = Holds(condition) * Holds(Compare(body, "=", expr))
        return Total(attains * chain_rule(body, entry), index) / Total(attains, index)
    return Add(
        *(
            _partial(expr, position) * chain_rule(argument, entry)
            for position, argument in enumerate(expr.args)
            if depends_on(argument, entry.name)
        )
    )


def _total(body: Expr, *indices: Index) -> Expr:
    return Total(body, *indices) if body != 0 else body


def _of_matrix(expr: Inverse | Inverted | Determinant, entry: Entry) -> Expr:
    """d M⁻¹ = -M⁻¹ dM M⁻¹, and d det M = det M tr(M⁻¹ dM)."""
    matrix = expr.matrix
    left, right = apart(matrix.indices, Tuple(expr, entry))
    change = chain_rule(entry_of(matrix, left, right), entry)
    if isinstance(expr, Determinant):
        return expr * _total(inverse_entry(matrix, right, left) * change, left, right)
    row, column = expr.args[1:]
    return -_total(inverse_entry(matrix, row, left) * change * inverse_entry(matrix, right, column), left, right)


def _of_unspecified(call: Apply, entry: Entry) -> Expr:
    def by(position: int, indices: tuple[Index, ...]) -> Expr:
        taken = Tuple(*call.by, Tuple(position, *indices))
        if type(call) is Apply:
            return differentiated(call.head, call.arguments, taken)
        return call.func(call.head, call.arguments, taken)

    terms = []
    for position, argument in enumerate(call.arguments):
        if isinstance(argument, Array):
            indices = apart(argument.indices, Tuple(call, entry))
            terms.append(_total(by(position, indices) * chain_rule(entry_of(argument, *indices), entry), *indices))
        elif isinstance(argument, Expr):
            terms.append(by(position, ()) * chain_rule(argument, entry))
        elif argument.name == entry.name:
            terms.append(by(position, entry.indices))
    return Add(*terms)


def _partial(expr: Expr, position: int) -> Expr:
    """The derivative of a node by one of its own arguments."""
    if expr.is_Add:
        return S.One
    if expr.is_Mul:
        return Mul(*expr.args[:position], *expr.args[position + 1 :])
    if expr.is_Pow:
        return expr * sympy.log(expr.base) if position else expr.exp * expr.base ** (expr.exp - 1)
    if isinstance(expr, sympy.Max):
        expr = Maximum(*expr.args)
    slope = expr.fdiff(position + 1) if hasattr(expr, "fdiff") else None
    if slope is None or slope.has(sympy.Derivative):
        raise TooLarge(f"there is no rule for the derivative of {type(expr).__name__}")
    return slope
