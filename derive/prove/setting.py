"""The question that is put to the prover, and the answers that fall short of a proof."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from derive.algebra.expr import Condition, Index
from derive.algebra.quantity import Quantity


@dataclass(frozen=True)
class Setting:
    """What may be assumed: the declared facts, and each hypothesis at every value of its free indices."""

    quantities: tuple[Quantity, ...]
    hypotheses: tuple[Condition, ...] = ()

    @cached_property
    def symbols(self) -> dict[str, Quantity]:
        return {quantity.name: quantity for quantity in self.quantities}

    @cached_property
    def _hash(self) -> int:
        return hash((self.quantities, self.hypotheses))

    def __hash__(self) -> int:
        return self._hash


@dataclass(frozen=True)
class Tested:
    __test__ = False  # not a class for pytest to collect

    instances: int


@dataclass(frozen=True)
class Undecided:
    reason: str


@dataclass(frozen=True)
class Refuted:
    """A point at which every hypothesis holds and the goal fails. Positions in `at` count from 0."""

    sizes: dict[str, int]
    values: dict[str, Any]
    at: dict[Index, int]
    left: str  # the two sides of the comparison that fails; for "b = formula", the formula, then b
    right: str
    # What was taken for each unspecified function, norm and cone. `values` has its parameters, as "f: slope".
    instances: tuple[str, ...] = ()


class Unsupported(Exception):
    """One method cannot handle the statement. Another may."""
