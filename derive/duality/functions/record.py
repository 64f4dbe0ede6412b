"""What the dualiser knows of one convex function."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from sympy import Expr, S

from derive.algebra.expr import Condition, Index, free_indices

Over = tuple[Index, ...]
Formula = Callable[[Expr, Over], Expr]


class Minimum(NamedTuple):
    """The infimum of W φ(u) - m u over u, for W > 0: its value, where it is finite, and the u that gives it.

    The value is -W φ*(m/W), so this is the conjugate.
    """

    value: Expr
    domain: tuple[Condition, ...] = ()
    minimiser: Expr | None = None


@dataclass(frozen=True)
class Function:
    """A convex φ of a scalar u, or of an array u whose indices are `over`."""

    name: str
    of: Formula = field(compare=False)
    least: Callable[[Expr, Expr, Over], Minimum] = field(compare=False)  # of m, W and over
    slope: int = 0  # 1 if it increases, -1 if it decreases
    even: bool = False  # it grows with |u|
    restricted: bool = False  # its domain is the positive numbers, or with `of_definite` the definite matrices
    of_definite: bool = False
    outgrows_lines: bool = True  # φ(u) + m u is unbounded above for every m, so that a negative weight is hopeless
    homogeneous: bool = False  # φ(tu) = t φ(u) for t ≥ 0, so that W may be zero
    dual_norm: Formula | None = field(default=None, compare=False)  # if it is a norm


class Applied(NamedTuple):
    """factor * φ(argument)."""

    function: Function
    argument: Expr
    factor: Expr = S.One
    over: Over = ()

    def at(self, argument: Expr) -> Expr:
        return self.factor * self.function.of(argument, self.over)

    @property
    def indices(self) -> Over:
        """Those of a variable that can stand for the argument: one copy for each value that φ takes."""
        outer = (*free_indices(self.argument), *free_indices(self.function.of(self.argument, self.over)))
        return (*dict.fromkeys(index for index in outer if index not in self.over), *self.over)
