import json

import pytest

from derive.read.document import Math
from derive.read.load import from_text


def outline(text, suffix):
    return [(heading.level, heading.kind, heading.text) for heading in from_text(text, suffix).headings]


def test_markdown():
    text = "One\n===\n\nTwo\n---\n\n### The *dual* of $P$\n\n<h4>Four</h4>\n\n```\n# code\n```\n"
    text += ":::{exercise} Ridge\nwords\n:::\n"
    assert outline(text, ".md") == [
        (1, "section", "One"),
        (2, "section", "Two"),
        (3, "section", "The dual of $P$"),
        (4, "section", "Four"),
        (9, "exercise", "Exercise Ridge"),
    ]


def test_latex_sections_and_exercises():
    text = r"""\newenvironment{problem}{\par\textbf{Task.}}{}
\part{A}\chapter{B}\section*{C}\paragraph{D} \begin{example}[Lasso] x \end{example}
\begin{problem} y \end{problem} \question[3] z \part[2] Show it. \begin{theorem} t \end{theorem}"""
    assert outline(text, ".tex") == [
        (1, "section", "A"),
        (2, "section", "B"),
        (3, "section", "C"),
        (6, "section", "D"),
        (9, "exercise", "Example Lasso"),
        (9, "exercise", "Problem"),
        (9, "exercise", "Question"),
    ]


def test_a_frame_has_one_heading_however_it_is_titled():
    text = r"""\begin{frame}{A}\begin{block}{B}b\end{block}\end{frame} \begin{frame}[t] \frametitle{C}\end{frame}
\begin{frame} untitled \end{frame} \frame{\frametitle{D} d}"""
    assert outline(text, ".tex") == [
        (8, "slide", "A"),
        (9, "box", "B"),
        (8, "slide", "C"),
        (8, "slide", ""),
        (8, "slide", "D"),
    ]


def test_rst_levels_follow_the_order_of_their_adornments():
    text = "===\nTop\n===\n\nOne\n===\n\nSub\n~~~\n\nTwo\n===\n\n.. rubric:: Aside\n"
    assert [(level, text) for level, _, text in outline(text, ".rst")] == [
        (1, "Top"),
        (2, "One"),
        (3, "Sub"),
        (2, "Two"),
        (9, "Aside"),
    ]


def test_a_heading_knows_its_cell_and_the_pieces_before_it():
    cells = [{"cell_type": "markdown", "source": source} for source in ("$a$", "$b$\n## Next\n$c$")]
    document = from_text(json.dumps({"cells": cells}), ".ipynb")
    (heading,) = document.headings
    assert (heading.part.cell, heading.part.position(heading.start)) == (2, (2, 1))
    assert [piece.text for piece in document.pieces[: heading.piece] if isinstance(piece, Math)] == ["a", "b"]


@pytest.mark.parametrize(
    ("suffix", "text", "title"),
    [
        (".tex", "\\worked{2.1}{A diet}", "2.1 A diet"),
        (".tex", "% ---\n\\exsol{3}{Two mills} % hard", "3 Two mills"),
        (".tex", "\\begin{casebox}{Two mills} x \\end{casebox}", "Two mills"),
        (".tex", "\\begin{tcolorbox}[colback=red, title=Two mills] x \\end{tcolorbox}", "Two mills"),
        (".md", "**Two mills:**", "Two mills"),
        (".md", '{{% notice "Two mills" %}}', "notice Two mills"),
    ],
)
def test_a_title_set_by_hand_starts_a_box(suffix, text, title):
    assert outline(f"Before.\n\n{text}\n\nAfter.", suffix) == [(9, "box", title)]


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".tex", "\\term{Slater} says more."),
        (".tex", "It is due to\n\\person{Slater}"),
        (".tex", "\\emph{Mind the sign}"),
        (".tex", "\\myfigure{Mills.pdf}"),
        (".tex", "\\begin{minipage}{0.5\\textwidth} x \\end{minipage}"),
        (".tex", "\\begin{proof}[Proof of Slater] x \\end{proof}"),
        (".tex", "\\begin{sideways}[H] x \\end{sideways}"),
        (".md", "**Mills** and **ovens**"),
        (".md", "**Subject to**"),
        (".md", "**Solution.**"),
        (".md", "{{< /notice >}}"),
        (".md", '{{< figure src="a.png" >}}'),
    ],
)
def test_what_goes_on_with_a_passage_starts_no_box(suffix, text):
    assert outline(f"Before.\n\n{text}\n\nAfter.", suffix) == []
