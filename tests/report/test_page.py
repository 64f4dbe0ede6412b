from xml.etree.ElementTree import fromstring

from markupsafe import Markup

from derive.report.mathml import mathml
from derive.report.page import page


def test_text_in_a_formula_stays_text():
    tree = fromstring(mathml(r"\text{<b>bold</b>} \href{page.html}{a} < \style{color:red}{b}"))
    assert "<b>bold</b>" in "".join(tree.itertext())
    assert {name for element in tree.iter() for name in element.attrib} == {"display"}


def test_aligned_rows_become_a_table():
    tree = fromstring(mathml(r"\begin{aligned} a &= b \\ &= c \end{aligned}", display=True))
    assert ["".join(row.itertext()) for row in tree.iter("mtr")] == ["a=b", "=c"]


def test_bold_symbols_use_the_bold_letters_of_unicode():
    assert "".join(fromstring(mathml(r"\mathbf{1} \boldsymbol{\alpha}")).itertext()) == "𝟏𝜶"


def test_broken_latex_is_shown_as_code():
    assert mathml(r"\left( a < x^") == r"<code>\left( a &lt; x^</code>"


def test_the_title_is_escaped_and_the_body_is_not():
    document = page("a <b>", Markup("<p>text</p>"))
    assert "<title>a &lt;b&gt;</title>" in document
    assert "<p>text</p>" in document
