"""All that follows from a primal problem, as SymPy expressions."""

from dataclasses import dataclass
from typing import Literal

from sympy import Expr

from derive.algebra.expr import Compare, Entry
from derive.duality.problem import Problem


@dataclass(frozen=True)
class Equation:
    """An entry at free indices, and an expression at the same indices: a gradient, or the entry's value."""

    entry: Entry
    expression: Expr


@dataclass(frozen=True)
class Step:
    expression: Expr
    reason: str  # plain words; any mathematics in it stands between dollars


@dataclass(frozen=True)
class Dual:
    """Maximise `objective` over the named multipliers, subject to `constraints`."""

    objective: Expr
    constraints: tuple[Compare, ...]
    multipliers: tuple[str, ...]


@dataclass(frozen=True)
class Conditions:
    """The KKT conditions of the standard form."""

    primal: tuple[Compare, ...]
    dual: tuple[Compare, ...]
    slackness: tuple[Compare, ...]
    stationarity: tuple[Compare, ...]


@dataclass(frozen=True)
class Strength:
    """Whether strong duality holds, and on what ground."""

    kind: Literal["affine", "slater", "weak"]  # "weak": convexity was not shown
    reason: str


@dataclass(frozen=True)
class Derivation:
    problem: Problem
    # A minimisation with kinks and compound arguments lifted. It starts with the problem's own constraints, in
    # order; every constraint names its multiplier, and its quantities include the multipliers.
    standard: Problem
    strength: Strength
    lagrangian: Expr
    gradients: tuple[Equation, ...]  # one for each variable of `standard`
    minimisers: tuple[Equation, ...]  # the variables that stationarity gives in terms of multipliers and data
    steps: tuple[Step, ...]  # from the Lagrangian to the dual function
    function: Dual | None  # the dual function in all multipliers, and where it is finite (with their signs)
    eliminated: tuple[Equation, ...]  # the multipliers that `dual` drops, in terms of the rest
    dual: Dual | None
    kkt: Conditions
    obstacle: str = ""  # why there is no closed form, if there is none
