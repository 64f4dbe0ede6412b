import json
import re
import shutil
import subprocess
from dataclasses import replace
from html import unescape

import pytest

from derive.catalogue import load_problem
from derive.duality.dualise import dualise
from derive.report.derivation import notebook_markdown, outline_of, render, written
from derive.report.derivation.as_json import as_json
from derive.report.derivation.display import PHONE, Display, Row
from derive.report.derivation.outline import Outline, Paragraph, Section, Table, Verbatim

AWKWARD = r"50% & <b>x</b> $y$ \input{z} [a](b) #1_2 α 中"


def derived(name):
    return dualise(load_problem(name))


def test_the_soft_margin_reads_like_the_textbook():
    report = re.sub(" +", " ", render(derived("soft-margin")))
    for line in (
        "∂L/∂ξ_i = C - α_i - β_i, i = 1, …, n",
        "∇_w L = 0 ⇒ w = Σ_i α_i y_i x_i",
        "max_α Σ_i α_i - ½ Σ_i Σ_j α_i α_j y_i y_j x_iᵀx_j",
        "0 ≤ α_i ≤ C, i = 1, …, n",
        "0 < α_i < C ⇒ y_i (wᵀx_i + b) = 1 and ξ_i = 0",
        "0 < α_i < C ⇒ b = y_i - wᵀx_i",
        "f(x) = Σ_i α_i y_i K(x_i, x) + b",
    ):
        assert line in report


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("svr", "½ Σ_i Σ_j (α_i - β_i) (α_j - β_j) K(x_i, x_j)"),
        ("quadratic-program", "-½ (q + Aᵀα)ᵀP⁻¹ (q + Aᵀα) - bᵀα"),
        ("lasso", "write r for y - X β"),
        ("maximum-entropy", "min_p Σ_i p_i log p_i"),
        ("abstract", "sup_{α ≥ 0, β} inf_x L(x, α, β) ≤ inf_x sup_{α ≥ 0, β} L(x, α, β)"),
    ],
)
def test_each_problem_keeps_its_notation(name, line):
    assert line in " ".join(render(derived(name)).split())


def test_json_names_the_sections_in_order():
    sections = json.loads(json.dumps(as_json(outline_of(derived("hard-margin")))))["sections"]
    assert list(sections)[:4] == ["primal", "strong_duality", "lagrangian", "stationarity"]
    assert r"\alpha_i \ge 0" in sections["dual"]["blocks"][-1]["latex"]


def test_a_long_display_breaks_between_terms_and_never_inside_brackets():
    term = r"\|a - b\|^2 (c + d)"
    lines = Display((Row("L", "= " + " + ".join([term] * 6)),)).lines(PHONE)
    assert [line.right.count(term) for line in lines] == [2, 2, 2]
    assert [line.is_continuation for line in lines] == [False, True, True]


def awkward_outline():
    blocks = (Paragraph(Verbatim(AWKWARD)), Table(("Label",), ((Verbatim(AWKWARD),),)))
    return Outline(AWKWARD, (Section("words", "Words", blocks),))


def test_users_text_stays_text():
    html, markdown = (written(awkward_outline(), format) for format in ("html", "markdown"))
    assert "<b>" not in html and "<math" not in html
    assert unescape(html).count(AWKWARD) == 4
    assert markdown.count(r"50% \& \<b\>x\</b\> \$y\$ \\input{z} \[a\](b) \#1\_2") == 3
    assert written(awkward_outline(), "text").count(AWKWARD) == 3


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles_within_the_margins(tmp_path):
    outline = outline_of(derived("svr"), *awkward_outline().sections)
    (tmp_path / "report.tex").write_text(written(replace(outline, title=AWKWARD), "latex"), encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "report.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, run.stdout
    assert r"Overfull \hbox" not in run.stdout


def test_jupyter_gets_dollars_and_github_gets_fences():
    derivation = derived("least-norm")
    assert notebook_markdown(derivation.problem).startswith("$$\n\\begin{aligned}\n\\min_{x}")
    assert "`" not in notebook_markdown(derivation)
    assert "$$" not in render(derivation, "markdown")
