import pytest

from derive.report.findings.markdown import findings_markdown
from derive.report.findings.proofread import Proofread
from derive.report.markdown import markdown_display, markdown_math
from tests.report.findings.samples import finding

ACTIVE = [
    r"\href{page.html}{x}",
    r"\style{color:red}{x}",
    r"\includegraphics{a.png}",
    r"\def\alpha{\beta}",
    r"\require{html}",
    r"a\\\url{page.html}",
    r"\text{$ [a](page.html) $}",
]


@pytest.mark.parametrize("latex", ACTIVE)
@pytest.mark.parametrize("github", [True, False])
def test_a_formula_that_does_more_than_print_is_shown_as_code(latex, github):
    assert markdown_math(latex, github=github) == f"`{latex}`"
    assert markdown_display(latex, github=github) == f"```latex\n{latex}\n```"


def test_ordinary_formulas_are_typeset():
    assert markdown_math(r"\frac12 \alpha^\top \mathbf{x}", github=False) == r"$\frac12 \alpha^\top \mathbf{x}$"
    assert markdown_display(r"a \\ \{b\}") == "```math\na \\\\ \\{b\\}\n```"


def test_a_report_typesets_no_link():
    link = ACTIVE[0]
    slip = finding(f"{link} + 1", fix=f"{link} - 1", written_latex=f"{link} + 1", fix_latex=f"{link} - 1", read_as=link)
    report = findings_markdown([Proofread("n.md", (slip,))])
    assert f"`{link} - 1`" in report
    assert "\\displaystyle" not in report
    assert "```math" not in report
