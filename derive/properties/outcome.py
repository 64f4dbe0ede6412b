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
    statuses: Mapping[str, int]  # how many were optimal, infeasible, unbounded or inaccurate
    outcomes: tuple[Outcome, ...]
    notes: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        """No property failed, and the run was not empty."""
        verdicts = {outcome.verdict for outcome in self.outcomes}
        return "failed" not in verdicts and "passed" in verdicts
