"""Words and formulas that survive GitHub's Markdown."""

import re

from derive.read.grammar.vocabulary import ACCENTS, FONT_SWITCHES, FONTS, SPACES, SYMBOLS
from derive.read.macros.names import MATH_COMMANDS, commands
from derive.report.plain import one_line, printable

_MARKUP_IN_WORDS = re.compile(r"[\\`*_\[\]<>&|$~#@]|:(?=//)|(?<=www)\.")
# GitHub reads Markdown before mathematics, so a formula with any of these needs the backtick form.
_MARKUP_IN_LATEX = re.compile(r"\\\W|[*<>\[&~]|\W_|_\W")
# MathJax and KaTeX also have commands that make links, load files, set CSS or define others.
_ONLY_TYPESET = MATH_COMMANDS.union(
    *(SYMBOLS, FONTS, FONT_SWITCHES, ACCENTS, SPACES),
    commands(
        """begin end left right middle big Big bigg Bigg bigl bigr Bigl Bigr biggl biggr Biggl Biggr limits nolimits
        displaystyle textstyle nonumber notag not substack underset overset stackrel underbrace overbrace boxed
        mathop phantom cfrac hline"""
    ),
)


def markdown_text(text: str) -> str:
    """Text that Markdown takes for nothing else, neither markup nor a link nor a mention."""
    return _MARKUP_IN_WORDS.sub(r"\\\g<0>", printable(text))


def markdown_code(text: str) -> str:
    line = one_line(text)
    ticks, pad = _backticks(line, 1), " " if "`" in line or not line else ""
    return f"{ticks}{pad}{line}{pad}{ticks}"


def markdown_fence(text: str, language: str) -> str:
    fence = _backticks(text, 3)
    body = printable(text.replace("\r\n", "\n").strip("\n"))
    return f"{fence}{language}\n{body}\n{fence}"


def only_typesets(latex: str) -> bool:
    """Whether a renderer would do nothing with the formula but print it, and it cannot end its own delimiters."""
    return all(
        found in _ONLY_TYPESET or (len(found) == 2 and not found[1].isalpha())
        for found in re.findall(r"\\[A-Za-z]+|\\[^$`]|[$`]", latex)
    )


def markdown_math(latex: str, *, github: bool = True) -> str:
    """An inline formula, or its source if it is not safe to typeset. It has no bars, which would end a table's cell."""
    latex = re.sub(r"\s+", " ", latex.replace(r"\|", r"\Vert ").replace("|", r"\vert ")).strip()
    if not only_typesets(latex):
        return markdown_code(latex)
    return f"$`{latex}`$" if github and _MARKUP_IN_LATEX.search(latex) else f"${latex}$"


def markdown_display(latex: str, *, github: bool = True) -> str:
    if not only_typesets(latex):
        return markdown_fence(latex, "latex")
    return markdown_fence(latex, "math") if github else f"$$\n{latex}\n$$"


def _backticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
