"""What a property run found."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Failure:
    message: str
    data: Mapping[str, Any]  # the shrunk instance, as a JSON data file would hold it


@dataclass(frozen=True)
class Outcome:
    name: str
    statement: str
    checked: int  # the instances to which it applied
    failure: Failure | None = None

    @property
    def verdict(self) -> Literal["passed", "failed", "untried"]:
        return "failed" if self.failure else "passed" if self.checked else "untried"


@dataclass(frozen=True)
class Verification:
    title: str
    seed: int
    examples: int  # the instances tried, shrinking aside
    tried: str  # what kind of data they were
    statuses: Mapping[str, int]  # by the solver's status; also "refused", and "unsolved" for a problem not convex
    outcomes: tuple[Outcome, ...]
    notes: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        """No property failed, and unless the problem is not convex, some instance had an optimum."""
        verdicts = {outcome.verdict for outcome in self.outcomes}
        enough = "unsolved" in self.statuses or "optimal" in self.statuses
        return enough and "failed" not in verdicts and "passed" in verdicts
