"""A primal problem, however it was written."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from sympy import Expr

from derive.algebra.expr import Compare, Index, free_indices
from derive.algebra.quantity import Quantity


@dataclass(frozen=True)
class Constraint:
    """A relation ("=", "<=" or ">=") that holds for every value of its free indices."""

    relation: Compare
    multiplier: str = ""  # the author's name for it; empty leaves the choice to the dualiser

    @property
    def is_equality(self) -> bool:
        return self.relation.sign == "="

    @property
    def expression(self) -> Expr:
        """What is at most zero, or zero. The Lagrangian adds the multiplier times this."""
        difference = self.relation.left - self.relation.right
        return -difference if self.relation.sign == ">=" else difference

    @property
    def indices(self) -> tuple[Index, ...]:
        """The axes of its multiplier."""
        return free_indices(self.relation)


@dataclass(frozen=True)
class Problem:
    sense: Literal["min", "max"]
    objective: Expr
    constraints: tuple[Constraint, ...]
    quantities: tuple[Quantity, ...]  # variables in the author's order; multipliers only if the author spelt them
    title: str = ""

    @cached_property
    def symbols(self) -> dict[str, Quantity]:
        return {quantity.name: quantity for quantity in self.quantities}

    @property
    def variables(self) -> tuple[Quantity, ...]:
        return tuple(quantity for quantity in self.quantities if quantity.role == "variable")
