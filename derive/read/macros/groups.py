"""TeX's groups: a redefinition ends with the braces, the formula or the environment that it stands in."""

from collections import Counter

from derive.read.macros.names import MATH_COMMANDS
from derive.read.macros.table import Macro, Macros


class Groups:
    def __init__(self, macros: Macros) -> None:
        self._macros = macros
        self._stack: list[tuple[str, dict[str, Macro | None]]] = []  # each group's name, and what it has replaced
        self._open: Counter[str] = Counter()

    def follow(self, command: str) -> None:
        """Opens or closes a group if the command does."""
        if command.startswith("\\begin{") or command == "\\begingroup":
            self.open(command.removeprefix("\\begin"))
        elif command.startswith("\\end{") or command == "\\endgroup":
            self.close(command.removeprefix("\\end"))

    def open(self, name: str) -> None:
        self._stack.append((name, {}))
        self._open[name] += 1

    def close(self, name: str) -> None:
        """Closes the innermost group of this name, and any that was left open inside it."""
        remaining = self._open[name] - 1
        while self._open[name] > remaining >= 0:
            closed, replaced = self._stack.pop()
            self._open[closed] -= 1
            for command, macro in replaced.items():
                self._macros.define(command, macro)

    def keep(self, command: str) -> None:
        """Notes a command's meaning before it is redefined. A new command stays, since any later use needs it."""
        macro = self._macros.get(command)
        if self._stack and (macro or command in MATH_COMMANDS):
            self._stack[-1][1].setdefault(command, macro)

    def forget(self, command: str) -> None:
        """Lets a global definition outlast every group."""
        self._macros.budget.spend(len(self._stack))
        for _, replaced in self._stack:
            replaced.pop(command, None)
