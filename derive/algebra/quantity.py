"""What is known of a named array: its shape, its role, and the facts declared of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from sympy import Symbol

Role = Literal["data", "variable", "multiplier", "function"]


@dataclass(frozen=True)
class Bound:
    value: Fraction
    strict: bool = False


@dataclass(frozen=True)
class Quantity:
    name: str  # as in data files and JSON: "w", "xi_star", "theta_0"
    axes: tuple[Symbol, ...] = ()
    role: Role = "data"
    # How the author writes it.
    latex: str = ""  # without running indices: r"\xi^*". Empty means: spell it from the name.
    shown: int = 0  # leading axes written as indices: 1 for x_i, 0 for w or A, 2 for P_{ij}
    superscript: bool = False  # x^{(i)}
    # Facts. They hold of every entry, and the last two of every matrix along the last two axes.
    # Only those two may be declared of a variable, and are then its domain.
    signs: bool = False  # -1 or +1
    low: Bound | None = None
    high: Bound | None = None
    symmetric: bool = False
    definite: Literal["", "positive", "semi"] = ""  # either implies symmetric

    # Data that the notation brings in. For a matrix of blocks: the lengths of the blocks, and the one whose columns of
    # the identity this is. For w_{y_i}: the name of the labels, each of which is here a row with 1 at its class.
    picks: tuple[tuple[Symbol, ...], int] | None = None
    classes_of: str = ""

    @property
    def is_symmetric(self) -> bool:
        return self.symmetric or bool(self.definite)


Quantities = Mapping[str, Quantity]
