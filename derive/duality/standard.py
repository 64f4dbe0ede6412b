"""The standard form, its multipliers and its Lagrangian."""

from dataclasses import replace
from typing import NamedTuple

from sympy import Add, Expr, Mul

from derive.algebra.expr import Entry, Total
from derive.algebra.quantity import Quantity
from derive.duality.derivation import Lift
from derive.duality.lifting import lifted, shown_axes, unused_names
from derive.duality.problem import Constraint, Problem

MULTIPLIER_NAMES = ("alpha", "beta", "mu", "nu", "eta", "lambda", "gamma", "delta", "kappa", "tau", "omega", "psi")


class StandardForm(NamedTuple):
    problem: Problem
    lifts: tuple[Lift, ...]


def standard_form(problem: Problem, *, lift: bool = True) -> StandardForm:
    """A minimisation in which every constraint names its multiplier."""
    if problem.sense == "max":
        problem = replace(problem, sense="min", objective=-problem.objective)
    problem, lifts = lifted(problem) if lift else (problem, ())
    taken = [*problem.symbols, *(constraint.multiplier for constraint in problem.constraints)]
    names = unused_names(MULTIPLIER_NAMES, taken)
    constraints = tuple(replace(c, multiplier=c.multiplier or next(names)) for c in problem.constraints)
    multipliers = {constraint.multiplier: _multiplier(constraint, problem) for constraint in constraints}
    others = (quantity for quantity in problem.quantities if quantity.name not in multipliers)
    return StandardForm(replace(problem, constraints=constraints, quantities=(*others, *multipliers.values())), lifts)


def _multiplier(constraint: Constraint, problem: Problem) -> Quantity:
    spelt = problem.symbols.get(constraint.multiplier) or Quantity(
        constraint.multiplier, shown=shown_axes(constraint.relation, constraint.indices, problem)
    )
    return replace(spelt, axes=tuple(index.size for index in constraint.indices), role="multiplier")


def weighted(constraint: Constraint) -> Expr:
    """Its multiplier times its expression: -α (m - 1) for m ≥ 1, which keeps the author's sides in order."""
    left, right = constraint.relation.left, constraint.relation.right
    side = -1 if constraint.relation.sign == ">=" else 1
    return Mul(side, Entry(constraint.multiplier, *constraint.indices), left - right)


def lagrangian(standard: Problem) -> Expr:
    terms = [weighted(constraint).as_coeff_Mul() for constraint in standard.constraints]
    pairs = zip(terms, standard.constraints, strict=True)
    return Add(standard.objective, *(number * Total(term, *constraint.indices) for (number, term), constraint in pairs))
