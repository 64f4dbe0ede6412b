"""The standard form, its multipliers and its Lagrangian."""

from dataclasses import replace
from typing import NamedTuple

from sympy import Add, Expr, Mul

from derive.algebra.build import dual_cone
from derive.algebra.expr import Array, Compare, Condition, Entry, Total, Within, names_in
from derive.algebra.normal import vanishes
from derive.algebra.quantity import Quantity
from derive.algebra.substitute import rename
from derive.duality.derivation import Lift
from derive.duality.lifting import lifted, shown_axes, unused_names
from derive.duality.problem import Constraint, Problem

MULTIPLIER_NAMES = ("alpha", "beta", "mu", "nu", "eta", "lambda", "gamma", "delta", "kappa", "tau", "omega", "psi")
MATRIX_MULTIPLIER_NAMES = ("Z", "Lambda", "Gamma", "Omega")


class StandardForm(NamedTuple):
    problem: Problem
    lifts: tuple[Lift, ...]


def standard_form(problem: Problem, *, lift: bool = True) -> StandardForm:
    """A minimisation in which every constraint names its multiplier."""
    if problem.sense == "max":
        problem = replace(problem, sense="min", objective=-problem.objective)
    problem, lifts = lifted(problem) if lift else (problem, ())
    chosen = [*problem.multiplier_names, *(c.multiplier for c in problem.constraints[len(problem.multiplier_names) :])]
    taken = [*problem.symbols, *chosen]
    names = unused_names(MULTIPLIER_NAMES, taken)
    capitals = unused_names(MATRIX_MULTIPLIER_NAMES, taken)
    constraints = tuple(
        replace(c, multiplier=name or next(capitals if _is_symmetric(c, problem) else names))
        for c, name in zip(problem.constraints, chosen, strict=False)
    )
    multipliers = {constraint.multiplier: _multiplier(constraint, problem) for constraint in constraints}
    others = (quantity for quantity in problem.quantities if quantity.name not in multipliers)
    return StandardForm(replace(problem, constraints=constraints, quantities=(*others, *multipliers.values())), lifts)


def _multiplier(constraint: Constraint, problem: Problem) -> Quantity:
    spelt = problem.symbols.get(constraint.multiplier) or Quantity(
        constraint.multiplier, shown=shown_axes(constraint.relation, constraint.indices, problem)
    )
    spelt = replace(spelt, symmetric=True) if _is_symmetric(constraint, problem) else spelt
    return replace(spelt, axes=tuple(index.size for index in constraint.indices), role="multiplier")


def _is_symmetric(constraint: Constraint, problem: Problem) -> bool:
    """Whether it constrains a symmetric matrix, so that only the symmetric part of a multiplier would count."""
    if isinstance(constraint.relation, Within):
        return constraint.relation.is_matrix_inequality
    ends, expression = constraint.indices[-2:], constraint.expression
    if len(ends) < 2 or ends[0].size != ends[1].size:
        return False
    mirror = rename(expression, dict(zip(ends, ends[::-1], strict=True)))
    held = (q for q in problem.variables if q.is_symmetric and q.name in names_in(expression))
    return any(held) and vanishes(expression - mirror, problem.symbols)


def admissible(constraint: Constraint) -> Condition:
    """The multiplier of a constraint that is no equality lies in the dual of its cone."""
    multiplier, relation = Entry(constraint.multiplier, *constraint.indices), constraint.relation
    if isinstance(relation, Within):
        return Within(Array(multiplier, *relation.array.indices), dual_cone(relation.cone))
    return Compare(multiplier, ">=", 0)


def complementary(constraint: Constraint) -> Compare:
    over = constraint.relation.array.indices if isinstance(constraint.relation, Within) else ()
    return Compare(Total(weighted(constraint).as_coeff_Mul()[1], *over), "=", 0)


def weighted(constraint: Constraint) -> Expr:
    """Its multiplier times its expression: -α (m - 1) for m ≥ 1, which keeps the author's sides in order."""
    if isinstance(constraint.relation, Within):
        return Mul(-1, Entry(constraint.multiplier, *constraint.indices), constraint.relation.array.body)
    left, right = constraint.relation.left, constraint.relation.right
    side = -1 if constraint.relation.sign == ">=" else 1
    return Mul(side, Entry(constraint.multiplier, *constraint.indices), left - right)


def lagrangian(standard: Problem) -> Expr:
    terms = [weighted(constraint).as_coeff_Mul() for constraint in standard.constraints]
    pairs = zip(terms, standard.constraints, strict=True)
    return Add(standard.objective, *(number * Total(term, *constraint.indices) for (number, term), constraint in pairs))
