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
    constraints: tuple[Condition, ...]  # each a Compare or a Within
    multipliers: tuple[str, ...]
    # Whether the infimum may also be finite on the boundary of a strict constraint, where `objective` does not say.
    partial: bool = False


@dataclass(frozen=True)
class Conditions:
    """The KKT conditions of the standard form."""

    primal: tuple[Condition, ...]
    dual: tuple[Condition, ...]  # the sign or the cone of each multiplier
    slackness: tuple[Compare, ...]
    # One for each variable. A norm has no gradient at zero, so each adds a bound on its subgradient at the end.
    stationarity: tuple[Compare, ...]


@dataclass(frozen=True)
class Strength:
    """Whether strong duality holds, and on what ground."""

    kind: Literal["affine", "slater", "weak"]  # "weak": convexity was not shown
    reason: str
    # Whether every optimum has multipliers, whatever the data. If not, the KKT conditions may have no solution.
    qualified: bool = False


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
    # What `dual` rests on: R != 0 at the optimum where R occurs only squared, and that a matrix is definite or
    # symmetric where that is neither declared nor shown. `function` rests on the latter kind too.
    assuming: tuple[Condition, ...] = ()
