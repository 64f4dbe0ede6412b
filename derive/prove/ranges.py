"""Sums over part of a range, such as j ≤ i or i ≥ 3, in terms that the normal form can cancel."""

from sympy import Add, Expr, S, sign

from derive.algebra.expr import Compare, Delta, Holds, Index, size
from derive.algebra.normal import normal
from derive.algebra.quantity import Quantities


def is_about_positions(comparison: Compare) -> bool:
    """Whether it compares whole numbers, made of indices and sizes."""
    terms = [term.as_coeff_Mul() for term in Add.make_args(comparison.left - comparison.right)]
    counts = (rest == 1 or isinstance(rest, Index) or (rest.is_Symbol and rest == size(rest.name)) for _, rest in terms)
    return comparison.has(Index) and all(counts) and all(number.is_Integer for number, _ in terms)


def without_ranges(expr: Expr, quantities: Quantities) -> Expr:
    """[i < j] is (1 - δᵢⱼ - sign(i - j))/2, whose last term a symmetric sum cancels, and [i ≥ 3] is 1 - [i ≤ 2]."""
    form = normal(expr, quantities)
    tests = (test for test in form.atoms(Holds) if isinstance(test.args[0], Compare))
    return form.xreplace({test: _arithmetic(test.args[0]) for test in tests if is_about_positions(test.args[0])})


def _arithmetic(comparison: Compare) -> Expr:
    """Of a comparison in normal form, which is not strict and has zero on its right."""
    side = {"<=": -1, ">=": 1}.get(comparison.sign)
    if side is None:
        return Holds(comparison) if comparison.sign == "=" else 1 - Holds(Compare(comparison.left, "=", 0))
    offset, gap = (side * comparison.left).as_coeff_Add()
    indices = sorted(gap.atoms(Index), key=str)
    if len(indices) == 2 and gap in (indices[0] - indices[1], indices[1] - indices[0]) and offset in (0, -1):
        return S.Half * (1 + sign(gap, evaluate=False) + (2 * offset + 1) * Delta(*indices))
    return Holds(comparison) if side < 0 else 1 - Holds(Compare(comparison.left + 1, "<=", 0))
