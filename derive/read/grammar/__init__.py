"""One formula's LaTeX to the items of `derive.read.tree`, and back."""

from derive.read.grammar.printer import unparse
from derive.read.grammar.statements import parse

__all__ = ["parse", "unparse"]
