"""A derivation as the numerical solver can take it: entrywise constraints, and smooth formulas in named arrays."""

from dataclasses import replace

from sympy import Tuple

from derive.algebra.expr import Apply, Compare, Condition, Determinant, DualNorm, Inverted, Norm, Total, Within
from derive.duality.derivation import Derivation, Dual
from derive.errors import InputError

_REFUSED = {
    Within: "a cone constraint or a matrix inequality",
    Determinant: "a determinant",
    Inverted: "the inverse of a matrix expression",
    Norm: "a norm that is not specified",
    DualNorm: "a norm that is not specified",
}


def computable(derivation: Derivation) -> Derivation:
    """A dual that is out of the solver's reach is left out, so that the primal is solved instead."""
    standard, dual = derivation.standard, derivation.dual
    written = Tuple(standard.objective, *(constraint.relation for constraint in standard.constraints))
    refused = [words for kind, words in _REFUSED.items() if written.has(kind)]
    if refused := refused + ["a symmetric matrix variable" for q in standard.variables if q.is_symmetric]:
        raise InputError(f"the problem holds {refused[0]}, so it can be derived but not solved")
    if dual is None or derivation.function is None:
        return derivation
    if Tuple(dual.objective, *dual.constraints, *derivation.assuming).has(Within, Inverted, Apply):
        obstacle = "Its closed form holds an inverse, a matrix inequality or a conjugate, which are not computed."
        bare = replace(derivation, minimisers=(), steps=(), eliminated=(), recovery=())
        return replace(bare, function=None, dual=None, obstacle=obstacle)
    function = derivation.function
    if derivation.assuming:  # the KKT conditions are compared with the function only where the dual is feasible
        function = replace(function, constraints=tuple(dict.fromkeys(function.constraints + dual.constraints)))
    return replace(derivation, function=_smooth(function), dual=_smooth(dual))


def _smooth(dual: Dual) -> Dual:
    return replace(dual, constraints=tuple(map(_without_root, dual.constraints)))


def _without_root(condition: Condition) -> Condition:
    """‖u‖ ≤ v has no gradient at u = 0, and ‖u‖² ≤ v² has. The other constraints keep v nonnegative."""
    is_ball = isinstance(condition, Compare) and condition.sign == "<=" and condition.left.is_Pow
    if is_ball and isinstance(condition.left.base, Total) and condition.left.exp.is_positive:
        return Compare(condition.left.base, "<=", condition.right ** (1 / condition.left.exp))
    return condition
