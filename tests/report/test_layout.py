import pytest

from derive.report.layout import lines_of

MATRIX = r"\begin{pmatrix} a & b \\ c & d \end{pmatrix}"


@pytest.mark.parametrize(
    ("latex", "lines"),
    [
        ("a = b", [("", "a = b")]),
        (r"\begin{align} a &= b \label{x} \\[2pt] &= c \nonumber \\ \end{align}", [("a", "= b"), ("", "= c")]),
        (r"\begin{equation}\begin{split} a &= b \\ c &= d \end{split}\end{equation}", [("a", "= b"), ("c", "= d")]),
        (r"\begin{eqnarray*} a &=& b \end{eqnarray*}", [("a", "= b")]),
        (r"\begin{alignat*}{2} a &= b && c \end{alignat*}", [("a", r"= b \quad c")]),
        (r"\begin{array}{ll} \mbox{min} & f \\ & g \end{array}", [(r"\mbox{min} \quad", "f"), ("", "g")]),
        (rf"A &= {MATRIX} \\ x \& y\ &> 0", [("A", f"= {MATRIX}"), (r"x \& y\;", "> 0")]),
        (r"a &= b \end{aligned}", [("a", "= b")]),
    ],
)
def test_a_formula_is_cut_at_its_own_line_ends_and_tabs(latex, lines):
    assert [(line.left, line.right) for line in lines_of(latex)] == lines


@pytest.mark.parametrize(
    "latex",
    [MATRIX, r"\sum_{\substack{i \\ j}} a", r"\left\{ \begin{aligned} a &= b \\ c &= d \end{aligned} \right.", ""],
)
def test_what_is_enclosed_stays_whole(latex):
    assert [line.right for line in lines_of(latex)] == [latex]
