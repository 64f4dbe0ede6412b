"""Which of reStructuredText's roles set formulas."""

import re

_DECLARATION = re.compile(r"\.\. +(role|default-role) ?:: *([\w()-]+)")
_SETTING = re.compile(r"""^default_role *= *["']([\w-]+)["']""", re.M)


class Roles:
    def __init__(self) -> None:
        self._math = {"math"}
        self._default = ""

    def is_math(self, role: str) -> bool:
        return (role or self._default) in self._math

    def declare(self, directive: str, argument: str) -> None:
        name, _, base = argument.removesuffix(")").partition("(")
        if directive == "default-role":
            self._default = name
        elif base.strip() in self._math:
            self._math.add(name.strip())

    def learn(self, text: str) -> None:
        """Takes what Sphinx's settings, or an included file, declare."""
        for setting in _SETTING.finditer(text):
            self._default = setting[1]
        for declaration in _DECLARATION.finditer(text):
            self.declare(*declaration.groups())
