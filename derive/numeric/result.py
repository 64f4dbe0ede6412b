"""What solving a derivation on data gives."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

import numpy as np

from derive.duality.derivation import Derivation
from derive.numeric.columns import LabelColumn
from derive.numeric.kernels import Kernel
from solve.solution import Residuals, Status

Values = Mapping[str, np.ndarray]
History = tuple[tuple[float, float], ...]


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
class DecisionFunction:
    values: Callable[[np.ndarray], np.ndarray]  # one sample a row
    features: int
    classifies: bool  # whether its sign is a class, as it is not in regression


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
    label_column: LabelColumn | None = None
    classes: tuple[str, ...] = ()  # their names in order, for a problem with several
    notices: tuple[str, ...] = ()  # how a table was read, where that was not plain
    kernel: Kernel | None = None
    trace: Callable[[], History] = field(default=tuple, repr=False)
    decision: DecisionFunction | None = field(default=None, repr=False)

    @property
    def values(self) -> dict[str, np.ndarray]:
        """Every array by name, as a vectorised formula takes them."""
        return {**self.data, **self.variables, **self.multipliers}

    @cached_property
    def history(self) -> History:
        """The primal and the dual value at each iteration. A side that has no feasible point there is NaN."""
        return self.trace()
