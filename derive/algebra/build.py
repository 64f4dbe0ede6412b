"""Constructors for what acts on a whole vector or matrix. Each chooses the node that the algebra handles best."""

from collections.abc import Iterable

from sympy import Basic, Expr, Tuple, sympify
from sympy.core.symbol import Str

from derive.algebra.expr import (
    DEFINITE,
    SEMIDEFINITE,
    Apply,
    Array,
    Condition,
    Conjugate,
    Determinant,
    DualNorm,
    Entry,
    Index,
    Indicator,
    Inverse,
    Inverted,
    Norm,
    Opaque,
    Within,
)


def whole_name(argument: Basic) -> str:
    """The name of the array that it is, if it is one."""
    if isinstance(argument, Str):
        return argument.name
    body, indices = (argument.body, argument.indices) if isinstance(argument, Array) else (argument, ())
    return body.name if type(body) is Entry and body.indices == indices else ""


def inverse_entry(matrix: Array, row: Index, column: Index) -> Expr:
    """It is undefined where the matrix is singular."""
    return Inverse(name, row, column) if (name := whole_name(matrix)) else Inverted(matrix, row, column)


def determinant(matrix: Array) -> Expr:
    return Determinant(matrix)


def applied(head: Entry, *arguments: Expr | Array) -> Expr:
    """An unspecified function, such as f_i, at these arguments."""
    return differentiated(head, (sympify(argument, strict=True) for argument in arguments), ())


def differentiated(head: Entry, arguments: Iterable[Basic], by: Iterable[Tuple]) -> Expr:
    """The same with derivatives, which are listed as in `Apply`."""
    arguments = tuple(arguments)
    names = list(map(whole_name, arguments))
    if not all(names) or len(set(names)) < len(names):
        return Apply(head, Tuple(*arguments), Tuple(*by))
    return Opaque(head, Tuple(*map(Str, names)), Tuple(*(Entry(names[place], *indices) for place, *indices in by)))


def conjugate(head: Entry, argument: Expr | Array) -> Expr:
    """The convex conjugate of an unspecified function."""
    return Conjugate(head, Tuple(argument), Tuple())


def any_norm(vector: Array, dual: bool = False) -> Expr:
    """An unspecified norm, or its dual. Each shape of array has one."""
    return (DualNorm if dual else Norm)(Entry("‖·‖"), Tuple(vector), Tuple())


def indicator(condition: Condition) -> Expr:
    """0 where the condition holds, and +∞ elsewhere."""
    return Indicator(condition)


def semidefinite(matrix: Array, strictly: bool = False) -> Condition:
    """It is undefined where the matrix is not symmetric."""
    return Within(matrix, DEFINITE if strictly else SEMIDEFINITE)


def in_cone(vector: Array, cone: Entry, dual: bool = False) -> Condition:
    """That a vector lies in an unspecified closed convex cone, or in its dual."""
    return Within(vector, dual_cone(cone) if dual else cone)


def dual_cone(cone: Entry) -> Entry:
    if cone in (SEMIDEFINITE, DEFINITE):
        return SEMIDEFINITE
    return Entry(cone.name[:-1] if cone.name.endswith("*") else cone.name + "*", *cone.indices)
