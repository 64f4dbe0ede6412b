"""Formulas as a textbook prints them, in the author's symbols."""

from sympy import Basic

from derive.algebra.printing.letters import Letters, letters_in
from derive.algebra.printing.plain import COMMAND_OF, plain, plain_prose
from derive.algebra.printing.statements import Printer, Statement
from derive.algebra.printing.symbols import spell
from derive.algebra.quantity import Quantities

__all__ = ["COMMAND_OF", "Printer", "Statement", "latex", "letters_in", "plain", "plain_prose", "spell", "text"]


def latex(node: Basic, quantities: Quantities, *, letters: Letters | None = None, transpose: str = r"\top") -> str:
    """An Expr or a Condition in plain amsmath. `letters` gives the author's indices by size: {"n": "jk"}."""
    return Printer(quantities, letters=letters, transpose=transpose).latex(node)


def text(node: Basic, quantities: Quantities, *, letters: Letters | None = None) -> str:
    """An Expr or a Condition in Unicode, for terminals."""
    return plain(latex(node, quantities, letters=letters))
