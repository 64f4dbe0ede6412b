"""All that follows from a primal problem, as SymPy expressions."""

from dataclasses import dataclass
from typing import Literal

from sympy import Expr

from derive.algebra.expr import Compare, Condition, Entry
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
class Lift:
    """A new variable that stands for a term, and can be taken equal to it at the optimum."""

    entry: Entry
    term: Expr
    constraints: tuple[Compare, ...]  # what ties it to the term in the standard form
    reason: str


@dataclass(frozen=True)
class Case:
    """At every optimum, and at each index where all the premises hold, so do the consequences."""

    premises: tuple[Compare, ...]
    consequences: tuple[Compare, ...]


@dataclass(frozen=True)
class CaseTable:
    """What complementary slackness says of one inequality. The cases cover every value of its multiplier."""

    multiplier: Entry
    cases: tuple[Case, ...]


@dataclass(frozen=True)
class Recovery:
    """A variable's optimal value, from the multipliers, the data and the variables that were recovered before it."""

    entry: Entry
    expression: Expr | None  # None: there is no formula, and the reason says what to solve
    condition: Condition | None  # on the indices that the expression has and the entry lacks: any that meet it will do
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
    lifts: tuple[Lift, ...] = ()
    cases: tuple[CaseTable, ...] = ()
    recovery: tuple[Recovery, ...] = ()  # one for each variable of `standard`, in the order of computing
    assuming: tuple[Compare, ...] = ()  # of the optimum, for `dual` to reach it: R != 0 where R occurs only squared
