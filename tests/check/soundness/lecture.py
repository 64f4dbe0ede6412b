"""A lecture as prose and displays. Each row of a display is one formula, with the role that says where it must hold.

In prose and in a row's `head`, `@name` and `@name_i` stand for a symbol, and `@i`, `@n` for an index or a size.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal

from tests.check.soundness.formulas import Node, Relation

Role = Literal["primal", "lagrangian", "gradient", "stationarity", "chain", "objective", "constraint", "optimum"]


@dataclass(frozen=True)
class Row:
    role: Role
    body: Node  # a relation, or an expression that is said to equal `meaning`
    meaning: Node | None = None
    head: str = ""  # what stands before the body: a function's name, or the variables under `sense`
    sense: str = ""  # "min" or "max"
    premise: Relation | None = None
    unclosed: bool = False  # its last closing bracket is lost


@dataclass(frozen=True)
class Display:
    prose: str  # the sentence that leads to it
    rows: tuple[Row, ...]


@dataclass(frozen=True)
class Lecture:
    name: str
    displays: tuple[Display, ...] = field(repr=False)
    stationary: Callable = field(repr=False)
    optimum: Callable = field(repr=False)
    multipliers: tuple[str, ...]
    signless: tuple[str, ...] = ()  # the multipliers of equalities
    count: str = "n"  # the size over which indices run

    def rows(self, *roles: Role) -> list[Row]:
        return [row for display in self.displays for row in display.rows if not roles or row.role in roles]

    def with_row(self, old: Row, new: Row) -> "Lecture":
        displays = (replace(d, rows=tuple(new if row is old else row for row in d.rows)) for d in self.displays)
        return replace(self, displays=tuple(displays))
