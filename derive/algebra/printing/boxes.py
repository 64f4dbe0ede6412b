"""Pieces of LaTeX that know when they need brackets."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple


class Level(IntEnum):
    """How tightly a piece holds together."""

    TERMS = 0  # a + b, -a
    OPEN = 1  # ends in an operator that would swallow a further factor: a sum, a bare logarithm
    PRODUCT = 2
    RAISED = 3  # carries a superscript already
    ATOM = 4


class Box(NamedTuple):
    text: str
    level: Level = Level.ATOM

    def within(self, level: Level) -> str:
        """The text, bracketed if it holds together less tightly than `level`."""
        return self.text if self.level >= level else fence(self.text)


ONES = Box(r"\mathbf{1}")


def fence(text: str, opening: str = "(", closing: str = ")") -> str:
    if opening == "|" and "|" in (text[0], text[-1]):  # two bars in a row would read as a norm
        text = fence(text)
    if any(tall in text for tall in (r"\sum", r"\frac")):
        return rf"\left{opening} {text} \right{closing}"
    return f"{opening}{text}{closing}"


def script(text: str) -> str:
    """The argument of `_` or `^`."""
    return text if len(text) == 1 or text == r"\top" else f"{{{text}}}"


def raised(base: Box, exponent: str) -> Box:
    return Box(f"{base.within(Level.ATOM)}^{script(exponent)}", Level.RAISED)


def side_by_side(factors: Sequence[Box]) -> Box:
    if len(factors) < 2:
        return factors[0] if factors else Box("1")
    *leading, last = factors
    texts = [factor.within(Level.RAISED) for factor in leading] + [last.within(Level.OPEN)]
    texts[1:] = [rf"\cdot {text}" if text[0].isdigit() else text for text in texts[1:]]
    return Box(" ".join(texts), Level.OPEN if last.level == Level.OPEN else Level.PRODUCT)


def signed_terms(terms: Sequence[tuple[bool, Box]]) -> Box:
    """Join terms, each given as (is it negative, its magnitude)."""
    if len(terms) == 1 and not terms[0][0]:
        return terms[0][1]
    text = " ".join(f"{'-' if negative else '+'} {box.within(Level.OPEN)}" for negative, box in terms)
    return Box(("-" if terms[0][0] else "") + text[2:], Level.TERMS)
