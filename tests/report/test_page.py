import re
from base64 import b64decode
from io import BytesIO
from xml.etree.ElementTree import fromstring

import pytest
from fontTools.ttLib import TTFont
from markupsafe import Markup

from derive.report.mathml import mathml, mathml_pieces
from derive.report.page import page


def test_text_in_a_formula_stays_text():
    tree = fromstring(mathml(r"\text{<b>bold</b>} \href{page.html}{a} < \style{color:red}{b}"))
    assert "<b>bold</b>" in "".join(tree.itertext())
    assert {name for element in tree.iter() for name in element.attrib} == {"display"}


def test_aligned_rows_become_a_table():
    tree = fromstring(mathml(r"\begin{aligned} a &= b \\ &= c \end{aligned}", display=True))
    assert ["".join(row.itertext()) for row in tree.iter("mtr")] == ["a=b", "=c"]


def shown(formula):
    return "".join(fromstring(formula).itertext())


@pytest.mark.parametrize(
    ("latex", "letters"),
    [
        (r"\mathbf{1} \boldsymbol{\alpha 2} \bm{\epsilon}", "𝟏𝜶𝟐𝝐"),
        (r"\mathscr{L} \mathscr{A} \mathcal{XH}", "ℒ𝒜𝒳ℋ"),
        (r"\mathbb{RE1} \mathfrak{RA} \mathsf{TT} \mathit{ah} \mathtt{ab}", "ℝ𝔼𝟙ℜ𝔄𝖳𝖳𝑎ℎ𝚊𝚋"),
    ],
)
def test_styled_symbols_use_the_mathematical_letters_of_unicode(latex, letters):
    assert shown(mathml(latex)) == letters


def test_commands_that_the_converter_lacks_are_typeset():
    latex = r"\arg\min \sum\nolimits_i \big\{ \lVert x \rVert \big\} \text{if\hspace{1em}$y > 0$} \label{a}"
    assert shown(mathml(latex)).split() == ["argmin∑i{‖x‖}if", "y>0"]


def test_a_long_formula_is_cut_outside_brackets_and_never_into_scraps():
    pieces = mathml_pieces(r"L = f(x) + \lambda (a - b + c) - 1, \quad i = 1")
    assert list(map(shown, pieces)) == ["L=f(x)", "+λ(a−b+c)", "−1,", "i=1"]
    assert [len(shown(piece)) for piece in mathml_pieces(f"({'+'.join('a' * 15)})")] == [20, 11]


def test_a_page_embeds_just_the_glyphs_that_it_needs_with_their_licence():
    document = page("", mathml(r"\sum_i \mathscr{L}(h)"))
    font = TTFont(BytesIO(b64decode(re.search(r"font/woff;base64,([^)]+)", document)[1])))
    characters = set(map(chr, font.getBestCmap()))
    assert set("∑ℒℎ𝑖(") <= characters
    assert not set("∏ℬ") & characters
    assert font.getBestCmap()[ord("(")] in font["MATH"].table.MathVariants.VertGlyphCoverage.glyphs
    assert "Open Font License" in font["name"].getDebugName(13)


def test_broken_latex_is_shown_as_code():
    assert mathml(r"\left( a < x^") == r"<code>\left( a &lt; x^</code>"


def test_the_title_is_escaped_and_the_body_is_not():
    document = page("a <b>", Markup("<p>text</p>"))
    assert "<title>a &lt;b&gt;</title>" in document
    assert "<p>text</p>" in document
