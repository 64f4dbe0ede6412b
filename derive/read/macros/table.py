"""The macros in force at each point of a document."""

from bisect import bisect_right
from dataclasses import dataclass

from derive.read.limits import Budget
from derive.read.macros.tokens import Token, spell


@dataclass(frozen=True)
class Parameter:
    kind: str  # "plain", "optional", "group" (optional, in braces), "flag", "until" or "literal"
    delimiter: tuple[str, ...] = ()
    default: tuple[Token, ...] | None = None


@dataclass(frozen=True)
class Macro:
    parameters: tuple[Parameter, ...]
    body: tuple[Token | int, ...]  # a number stands for that argument, from 0
    defines: bool = False  # whether a call makes further definitions
    doubt: str = ""  # why another definition may be the one in force, if so

    @property
    def text(self) -> str:
        return spell(item if isinstance(item, Token) else Token(f"#{item + 1}", 0, 0) for item in self.body)

    @property
    def is_switch(self) -> bool:
        r"""Whether it is another name for a test such as `\iftrue`."""
        return len(self.body) == 1 and self.text.startswith("\\if") and self.text != "\\iff"


class Macros:
    """Keeps every definition with its time, so that a formula can be read again as it first was."""

    def __init__(self, budget: Budget, earlier: "tuple[Macros, int] | None" = None) -> None:
        self.budget = budget
        self.time = 0
        self._earlier = earlier
        self._history: dict[str, list[tuple[int, Macro | None]]] = {}

    def define(self, name: str, macro: Macro | None) -> None:
        self.time += 1
        self._history.setdefault(name, []).append((self.time, macro))

    def get(self, name: str, time: int | None = None) -> Macro | None:
        if history := self._history.get(name):
            place = len(history) if time is None else bisect_right(history, time, key=lambda entry: entry[0])
            if place:
                return history[place - 1][1]
        return self._earlier[0].get(name, self._earlier[1]) if self._earlier else None

    def as_at(self, time: int) -> "Macros":
        """A table that starts as this one was. What it defines stays its own."""
        return Macros(Budget(), (self, time))
