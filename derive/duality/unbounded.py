"""A line along which a polynomial Lagrangian falls without bound, whatever the multipliers."""

from itertools import product

from sympy import Add, Expr

from derive.algebra.expr import Entry
from derive.algebra.normal import normal
from derive.algebra.substitute import substitute
from derive.duality.scope import Scope

MOST_VARIABLES = 4


def falls_along_a_line(lagrangian: Expr, scope: Scope) -> bool:
    """It tries the lines through the origin on which every entry of each variable is t, -t or 0."""
    variables = scope.problem.variables
    if not scope.degree(lagrangian) or len(variables) > MOST_VARIABLES or any(q.definite or q.high for q in variables):
        return False
    t = Entry("#t")
    for direction in product(*((1,) if q.low else (1, -1, 0) for q in variables)):
        line = lagrangian
        for quantity, step in zip(variables, direction, strict=True):
            line = substitute(line, scope.entry(quantity.name), step * t)
        terms = [term.as_coeff_exponent(t) for term in Add.make_args(normal(line, scope.quantities))]
        degree = max(exponent for _, exponent in terms)
        if degree > 0 and scope.is_positive(-Add(*(weight for weight, exponent in terms if exponent == degree))):
            return True
    return False
