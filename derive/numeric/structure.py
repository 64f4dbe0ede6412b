"""What the solver needs to know of a formula's form. Nothing here touches data."""

from collections.abc import Iterable
from functools import lru_cache

import sympy
from sympy import Basic, Expr

from derive.algebra.derivative import derivative
from derive.algebra.expr import Absolute, Compare, Delta, Entry, Holds, Total, Within, free_indices, fresh, names_in
from derive.algebra.lambdify import Output
from derive.algebra.lambdify_plan import is_sum_of_exponentials
from derive.algebra.quantity import Quantity

Symbols = tuple[Quantity, ...]

_STAND_IN = Quantity("#t", role="variable")


@lru_cache(maxsize=4096)
def at_most_zero(relation: Compare | Within) -> Output:
    """What the relation says is at most zero, or zero, or negative semidefinite along its last two axes."""
    if isinstance(relation, Within):
        return -relation.array.body, free_indices(relation) + relation.array.indices
    difference = relation.left - relation.right
    return -difference if relation.sign in (">=", ">") else difference, free_indices(relation)


_names_in = lru_cache(maxsize=4096)(names_in)


def mentions(expressions: Iterable[Basic], names: Iterable[str]) -> bool:
    return not set(names).isdisjoint(name for expression in expressions for name in _names_in(expression))


@lru_cache(maxsize=4096)
def is_rational(expression: Basic) -> bool:
    """Whether it takes fractions to fractions."""
    irrational = expression.has(sympy.exp, sympy.log, sympy.tanh, sympy.NumberSymbol, sympy.Float)
    return not irrational and all(power.exp.is_Integer for power in expression.atoms(sympy.Pow))


@lru_cache(maxsize=4096)
def differentiated(output: Output, name: str, symbols: Symbols) -> Output:
    """The derivative by every entry of an array, whose axes come last."""
    expression, axes = output
    quantities = {quantity.name: quantity for quantity in symbols}
    indices = tuple(fresh(size) for size in quantities[name].axes)
    slope = derivative(expression, Entry(name, *indices), quantities) if name in names_in(expression) else sympy.S.Zero
    return slope, (*axes, *indices)


def is_affine(output: Output, names: Iterable[str], symbols: Symbols) -> bool:
    names = tuple(names)
    return not mentions((differentiated(output, name, symbols)[0] for name in names), names)


@lru_cache(maxsize=4096)
def lone_entry(output: Output, name: str, symbols: Symbols) -> tuple[Entry, Output] | None:
    """Where each value of the formula holds just one entry of the array: that entry, and its coefficient."""
    expression, axes = output
    entries = [entry for entry in expression.atoms(Entry) if entry.name == name]
    if len(entries) != 1 or len(indices := set(entries[0].indices)) < len(entries[0].indices):
        return None
    if not indices <= set(axes) or any(t.has(entries[0]) and indices & set(t.indices) for t in expression.atoms(Total)):
        return None
    plain = expression.xreplace({entries[0]: Entry(_STAND_IN.name)})
    return entries[0], differentiated((plain, axes), _STAND_IN.name, (*symbols, _STAND_IN))


@lru_cache(maxsize=4096)
def magnitude(expression: Expr) -> Expr:
    """The sum of the absolute values of its terms: what its rounding error is proportional to."""
    if expression.is_number:
        return abs(expression)
    if expression.is_Atom or isinstance(expression, Delta | Holds | sympy.exp):
        return expression
    if expression.is_Add or expression.is_Mul:
        return expression.func(*map(magnitude, expression.args))
    if isinstance(expression, Absolute):
        return magnitude(expression.args[0])
    if isinstance(expression, Total):
        return Total(magnitude(expression.body), *expression.indices)
    if expression.is_Pow and is_sum_of_exponentials(expression.base):
        return expression
    if expression.is_Pow and expression.exp.is_Rational and expression.exp > 0:
        return magnitude(expression.base) ** expression.exp
    # A logarithm near zero still carries the rounding of its argument.
    return Absolute(expression) + int(isinstance(expression, sympy.log))


@lru_cache(maxsize=4096)
def multiplied_out(expression: Expr, sparse: tuple[str, ...]) -> Expr:
    """With the brackets opened in which a sparse matrix is added to something, as in ‖x_i - a‖²."""

    def fills(bracket: Expr) -> bool:
        factors = (factor for term in bracket.args for factor in sympy.Mul.make_args(term))
        bare = (factor.args[0] if isinstance(factor, Absolute) else factor for factor in factors)
        return any(isinstance(factor, Entry) and factor.name in sparse for factor in bare)

    def opened(total: Total) -> Expr:
        terms = sympy.Add.make_args(sympy.expand(total.body))
        return sympy.Add(*(Total(term, *total.indices) for term in terms))

    return expression.replace(lambda node: isinstance(node, Total) and any(map(fills, node.atoms(sympy.Add))), opened)
