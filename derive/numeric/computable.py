"""A derivation as the solver can take it: nothing unspecified, smooth formulas, and assumptions that the data meet."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from sympy import Tuple

from derive.algebra.expr import Apply, Compare, Condition, DualNorm, Norm, Opaque, Total, Within, names_in
from derive.algebra.printing import text
from derive.duality.derivation import Derivation, Dual
from derive.errors import InputError
from derive.numeric.declared import least_eigenvalue
from derive.numeric.model import Model
from derive.numeric.structure import at_most_zero

_CLEARLY_DEFINITE = 1e-7  # an inverse of less would cost the dual the digits that it is judged by


def computable(derivation: Derivation) -> Derivation:
    """Refuses, by name, what has no numerical value."""
    standard, dual, function = derivation.standard, derivation.dual, derivation.function
    written = Tuple(standard.objective, *(constraint.relation for constraint in standard.constraints))
    unspecified = ["the norm"] * written.has(Norm, DualNorm)
    unspecified += sorted(f"the cone {m.cone.name}" for m in written.atoms(Within) if not m.is_matrix_inequality)
    unspecified += sorted(f"the function {call.args[0].name}" for call in written.atoms(Opaque, Apply))
    if unspecified:
        raise InputError(f"{unspecified[0]} is not specified, so the problem cannot be solved with numbers")
    if dual is None or function is None:
        return derivation
    if any(isinstance(condition, Compare) and condition.sign == "!=" for condition in derivation.assuming):
        # The KKT conditions are compared with the function only where the dual is feasible.
        function = replace(function, constraints=tuple(dict.fromkeys(function.constraints + dual.constraints)))
    return replace(derivation, function=_smooth(function), dual=_smooth(dual))


def on_data(model: Model) -> Derivation:
    """Without its dual if that takes a matrix for definite which is not. The primal is then solved alone."""
    derivation, symbols = model.derivation, model.derivation.standard.symbols
    for condition in derivation.assuming:
        if isinstance(condition, Within) and all(symbols[name].role == "data" for name in names_in(condition)):
            (negated,) = model.evaluate([at_most_zero(condition)], {})
            if not least_eigenvalue(-negated) > _CLEARLY_DEFINITE:
                return _without_dual(derivation, f"The derived one assumes {text(condition, symbols)}.")
        elif isinstance(condition, Compare) and condition.sign == "=":
            _check_symmetry(model, condition)
    return derivation


def _check_symmetry(model: Model, mirrored: Compare) -> None:
    """The matrix is affine in the variables, so one arbitrary point tells."""
    variables = model.variables
    point = variables.symmetrised(variables.split(np.random.default_rng(0).uniform(1, 2, variables.size)))
    (difference,) = model.sums([at_most_zero(mirrored)], point)
    if (np.abs(difference.values) > 1e-13 * difference.sizes.max()).any():
        needed = text(mirrored, model.derivation.standard.symbols)
        raise InputError(f"a matrix inequality needs a symmetric matrix, but {needed} does not hold on these data")


@lru_cache(maxsize=64)
def _without_dual(derivation: Derivation, obstacle: str) -> Derivation:
    bare = replace(derivation, minimisers=(), steps=(), eliminated=(), recovery=())
    return replace(bare, function=None, dual=None, obstacle=obstacle)


def _smooth(dual: Dual) -> Dual:
    return replace(dual, constraints=tuple(map(_without_root, dual.constraints)))


def _without_root(condition: Condition) -> Condition:
    """‖u‖ ≤ v has no gradient at u = 0, and ‖u‖² ≤ v² has. The other constraints keep v nonnegative."""
    is_ball = isinstance(condition, Compare) and condition.sign == "<=" and condition.left.is_Pow
    if is_ball and isinstance(condition.left.base, Total) and condition.left.exp.is_positive:
        return Compare(condition.left.base, "<=", condition.right ** (1 / condition.left.exp))
    return condition
