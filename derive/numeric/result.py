"""What solving a derivation on data gives."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np

from derive.duality.derivation import Derivation
from solve.solution import Residuals, Status

Values = Mapping[str, np.ndarray]


@dataclass(frozen=True)
class Exact:
    """An optimum whose KKT conditions were checked in fractions. The arrays hold Fractions."""

    value: Fraction
    variables: Values
    multipliers: Values


@dataclass(frozen=True)
class Witness:
    """Proof, checked in fractions, that there is no optimum. The arrays hold Fractions.

    For an infeasible problem `multipliers` weigh the constraints so that they add up to a contradiction, and `point`
    is set where that puts one point in the convex hulls of two classes. For an unbounded problem `variables` is a
    feasible point, and the objective improves for ever along `direction`.
    """

    multipliers: Values = field(default_factory=dict)
    point: np.ndarray | None = None
    variables: Values = field(default_factory=dict)
    direction: Values = field(default_factory=dict)


@dataclass(frozen=True)
class Result:
    """The outcome of a solve. Status and values speak of the primal, in its own sense."""

    derivation: Derivation = field(repr=False)
    data: Values = field(repr=False)
    status: Status
    method: str
    message: str = ""
    primal_value: float | None = None
    dual_value: float | None = None
    variables: Values = field(default_factory=dict)
    multipliers: Values = field(default_factory=dict)
    residuals: Residuals | None = None
    intervals: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    witness: Witness | None = None
    exact: Exact | None = None
    support: np.ndarray | None = None  # the samples that the decision function needs, counted from 0
    margin: float | None = None
    labels: tuple[str, str] | None = None  # the user's names for -1 and +1
    history: tuple[tuple[float, float], ...] = field(default=(), repr=False)  # primal and dual value, by iteration
    decision: Callable[[np.ndarray], np.ndarray] | None = field(default=None, repr=False)

    @property
    def values(self) -> dict[str, np.ndarray]:
        """Every array by name, as a vectorised formula takes them."""
        return {**self.data, **self.variables, **self.multipliers}
