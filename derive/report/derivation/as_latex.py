"""An outline as a LaTeX article that needs only the AMS packages, and graphicx for plots."""

import re
from collections.abc import Mapping

from derive.algebra.printing import COMMAND_OF, plain
from derive.report.derivation.display import Display
from derive.report.derivation.outline import TIE, Block, Items, Outline, Paragraph, Table, Verbatim, typeset

_ESCAPES = {character: "\\" + character for character in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    TIE: "~",
    "[": "{[}",
    "*": "{*}",
}
_KNOWN_TO_LATEX = re.compile("[ -~À-ÏÑ-Ýß-ïñ-ýÿ–—‘’“”]")
_LINE = 88  # characters of a table that fit between the margins


def as_latex(outline: Outline, pictures: Mapping[str, str]) -> str:
    """`pictures` has the file of each plot to show."""
    parts = [rf"\section*{{\LARGE {_prose(Verbatim(outline.title))}}}"]
    for section in outline.sections:
        if body := "".join(_block(block, pictures) for block in section.blocks):
            parts.append(f"\\section{{{section.title}}}\n{body.strip()}")
    text = "\n\n".join(parts)
    preamble = [
        r"\documentclass[11pt]{article}",
        r"\usepackage{amsmath,amssymb}",
        *[r"\usepackage{graphicx}"] * bool(pictures),
        r"\setlength{\textwidth}{16cm} \setlength{\oddsidemargin}{0cm}",
        r"\setlength{\textheight}{23cm} \setlength{\topmargin}{-1.3cm}",
        r"\setlength{\parindent}{0pt} \setlength{\parskip}{0.5em} \setlength{\emergencystretch}{3em}",
        r"\allowdisplaybreaks",
        *_declarations(text),
    ]
    return "\n".join([*preamble, r"\begin{document}", "", text, "", r"\end{document}", ""])


def _declarations(text: str) -> list[str]:
    """Teach pdfLaTeX the signs in the prose. One that it has no glyph for is printed as its code."""
    lines = []
    for character in sorted(set(text) - {"\n"}):
        if not _KNOWN_TO_LATEX.match(character):
            code = f"{ord(character):04X}"
            glyph = rf"\ensuremath{{{COMMAND_OF[character]}}}" if character in COMMAND_OF else f"[U+{code}]"
            lines.append(rf"\DeclareUnicodeCharacter{{{code}}}{{{glyph}}}")
    return [r"\providecommand{\DeclareUnicodeCharacter}[2]{}", *lines] if lines else []


def _block(block: Block, pictures: Mapping[str, str]) -> str:
    """With the line breaks before it: a display belongs to the paragraph above."""
    match block:
        case Paragraph(text):
            return f"\n\n{_prose(text)}"
        case Display():
            return "\n" + (block.latex(environment="align*") if block.lines()[1:] else f"\\[\n{block.latex()}\n\\]")
        case Items(items, numbered):
            return _environment("enumerate" if numbered else "itemize", [rf"\item {_prose(item)}" for item in items])
        case Table(header, rows):
            first, *rest = (" & ".join(map(_prose, row)) + r" \\" for row in (header, *rows))
            lines = [rf"\begin{{tabular}}{{{_columns(block)}}}", r"\hline", first, r"\hline", *rest, r"\hline"]
            return _environment("center", [r"\renewcommand{\arraystretch}{1.3}", *lines, r"\end{tabular}"])
    if block.name not in pictures:
        return ""
    image = rf"\includegraphics[width=0.8\textwidth]{{{pictures[block.name]}}} \\*"
    return _environment("center", [image, rf"\parbox{{0.8\textwidth}}{{\small {_prose(block.caption)}}}"])


def _environment(name: str, lines: list[str]) -> str:
    return "\n".join(["", rf"\begin{{{name}}}", *lines, rf"\end{{{name}}}"])


def _columns(table: Table) -> str:
    """The widest column wraps if the table would be wider than the page."""
    columns = zip(table.header, *table.rows, strict=True)
    widths = [max(len(typeset(cell, str, plain)) for cell in column) + 3 for column in columns]
    kinds = ["l"] * len(widths)
    if sum(widths) > _LINE:
        room = max(_LINE - sum(widths) + max(widths) - 3, 25)
        kinds[widths.index(max(widths))] = rf"p{{{room / _LINE:.2f}\textwidth}}"
    return "".join(kinds)


def _prose(text: str) -> str:
    return typeset(text, lambda words: "".join(_ESCAPES.get(c, c) for c in words), "${}$".format)
