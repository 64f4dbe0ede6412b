"""Constructors for what acts on a whole vector or matrix. Each chooses the node that the algebra handles best."""

from sympy import Expr, Tuple
from sympy.core.symbol import Str

from derive.algebra.expr import Array, Condition, Entry, Index, Inverse, Opaque, Real, Within


class Inverted(Real):
    """Inverted(matrix, row, column)."""


class Determinant(Real):
    """Determinant(matrix)."""


class Apply(Real):
    """Apply(head, *arguments)."""


def _whole(argument: Expr | Array) -> str:
    body, indices = (argument.body, argument.indices) if isinstance(argument, Array) else (argument, ())
    return body.name if type(body) is Entry and body.indices == indices else ""


def inverse_entry(matrix: Array, row: Index, column: Index) -> Expr:
    return Inverse(name, row, column) if (name := _whole(matrix)) else Inverted(matrix, row, column)


def determinant(matrix: Array) -> Expr:
    return Determinant(matrix)


def applied(head: Entry, *arguments: Expr | Array) -> Expr:
    """An unspecified function, such as f_i, at these arguments."""
    names = list(map(_whole, arguments))
    return Opaque(head, Tuple(*map(Str, names))) if all(names) else Apply(head, *arguments)


def conjugate(head: Entry, argument: Expr | Array) -> Expr:
    """The convex conjugate of an unspecified function."""
    return Apply(Entry(head.name + "*", *head.indices), argument)


def any_norm(vector: Array, dual: bool = False) -> Expr:
    """An unspecified norm, or its dual."""
    return Apply(Entry("‖·‖" + "*" * dual), vector)


def indicator(condition: Condition) -> Expr:
    """0 where the condition holds, and +∞ elsewhere."""
    return Apply(Entry("indicator"), condition)


def semidefinite(matrix: Array) -> Condition:
    return Within(matrix, Entry("⪰"))


def in_cone(vector: Array, cone: Entry, dual: bool = False) -> Condition:
    """That a vector lies in an unspecified closed convex cone, or in its dual."""
    return Within(vector, Entry(cone.name + "*" * dual, *cone.indices))
