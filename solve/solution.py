"""How an answer is judged."""

from dataclasses import astuple, dataclass
from typing import Literal

Status = Literal["optimal", "infeasible", "unbounded", "inaccurate"]

TOLERANCE = 1e-9


@dataclass(frozen=True)
class Residuals:
    """How far each KKT condition and the gap are from zero, relative to the size of the terms that they sum."""

    gap: float
    primal: float
    dual: float
    complementarity: float
    stationarity: float

    @property
    def small(self) -> bool:
        return all(residual <= TOLERANCE for residual in astuple(self))
