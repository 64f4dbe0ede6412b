"""Words and formulas that survive GitHub's Markdown."""

import re

from derive.report.plain import printable

_MARKUP_IN_WORDS = re.compile(r"[\\`*_\[\]<>&|$~#@]|:(?=//)|(?<=www)\.")
# GitHub reads Markdown before mathematics, so a formula with any of these needs the backtick form.
_MARKUP_IN_LATEX = re.compile(r"\\\W|[*<>\[&~]|\W_|_\W")


def markdown_text(text: str) -> str:
    """Text that Markdown takes for nothing else, neither markup nor a link nor a mention."""
    return _MARKUP_IN_WORDS.sub(r"\\\g<0>", printable(text))


def markdown_math(latex: str, *, github: bool = True) -> str:
    """An inline formula. It has no bars, which would end a table's cell."""
    latex = re.sub(r"\s+", " ", latex.replace("`", "").replace(r"\|", r"\Vert ").replace("|", r"\vert ")).strip()
    return f"$`{latex}`$" if github and _MARKUP_IN_LATEX.search(latex) else f"${latex}$"
