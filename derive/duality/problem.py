"""A primal problem, however it was written."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from sympy import Expr

from derive.algebra.expr import Compare, Index, Within, free_indices
from derive.algebra.quantity import Quantity


@dataclass(frozen=True)
class Constraint:
    """A comparison ("=", "<=" or ">=") or a membership of a cone, which holds for every value of its free indices."""

    relation: Compare | Within
    multiplier: str = ""  # the author's name for it; empty leaves the choice to the dualiser

    @property
    def is_equality(self) -> bool:
        return isinstance(self.relation, Compare) and self.relation.sign == "="

    @property
    def is_inequality(self) -> bool:
        """Whether it is one entry by entry, so that its multiplier is nonnegative."""
        return isinstance(self.relation, Compare) and self.relation.sign != "="

    @property
    def expression(self) -> Expr:
        """What is at most zero, or zero, or in minus the cone. The Lagrangian adds the multiplier times this."""
        if isinstance(self.relation, Within):
            return -self.relation.array.body
        difference = self.relation.left - self.relation.right
        return -difference if self.relation.sign == ">=" else difference

    @property
    def indices(self) -> tuple[Index, ...]:
        """The axes of its multiplier."""
        return free_indices(self.relation) + (self.relation.array.indices if isinstance(self.relation, Within) else ())


@dataclass(frozen=True)
class Problem:
    sense: Literal["min", "max"]
    objective: Expr
    constraints: tuple[Constraint, ...]
    quantities: tuple[Quantity, ...]  # variables in the author's order; multipliers only if the author spelt them
    title: str = ""
    multiplier_names: tuple[str, ...] = ()  # a user's choice, for the first constraints of the standard form

    @cached_property
    def symbols(self) -> dict[str, Quantity]:
        return {quantity.name: quantity for quantity in self.quantities}

    @property
    def variables(self) -> tuple[Quantity, ...]:
        return tuple(quantity for quantity in self.quantities if quantity.role == "variable")
