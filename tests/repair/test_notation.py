"""Fixes are written as the author writes."""

import pytest

from tests.repair.notes import GRADIENT, as_suggested, faults, lecture, mended, slipped

MACROS = r"""\documentclass{article}
\newcommand{\half}{\frac{1}{2}}
\newcommand{\norm}[1]{\left\| #1 \right\|}
\newcommand{\vx}{\mathbf{x}}
\newcommand{\vw}{\mathbf{w}}
\newcommand{\lab}[1]{y^{(#1)}}
\newcommand{\pt}[1]{\vx^{(#1)}}
\newcommand{\over}[1]{\sum_{#1=1}^n}
\newcommand{\dotp}[2]{#1^\top #2}
\begin{document}
Let $\pt{i} \in \mathbb{R}^d$ and $\lab{i} \in \{-1, 1\}$. The primal problem is
\[ \min_{\vw, b} \half \norm{\vw}^2 \quad
  \text{s.t.} \quad \lab{i} (\dotp{\vw}{\pt{i}} + b) \geq 1, \quad i = 1, \dots, n \]
The Lagrangian is
\begin{align}
  L(\vw, b, \alpha) &= \half \norm{\vw}^2  % the objective
    \\ &\quad - \over{i} \alpha_i \bigl( \lab{i} (\dotp{\vw}{\pt{i}} + b) - 1 \bigr)
\end{align}
Hence \[ \nabla_{\vw} L = \vw - \over{j} \alpha_j \lab{j} \pt{j} \]
and the dual function is
\[ g(\alpha) = \over{i} \alpha_i - \half \norm{\over{i} \alpha_i \lab{i} \pt{i}}^2 \]
\end{document}
""".replace(r"\over", r"\Sum")


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        (r"- 1 \bigr)", r"+ 1 \bigr)"),
        (r" \lab{j}", ""),
        (r"\pt{j}", r"\pt{i}"),
        (r"\alpha_i \lab{i} \pt{i}}", r"\alpha_i \pt{i}}"),
        (r"- \half \norm", r"+ \half \norm"),
        (r"- \half \norm", r"- \norm"),
    ],
)
def test_macros_comments_and_line_breaks_stay(right, wrong):
    assert mended(slipped(MACROS, right, wrong), ".tex") == MACROS


def test_windows_line_ends_stay():
    text = MACROS.replace("\n", "\r\n")
    assert mended(slipped(text, r"- 1 \bigr)", r"+ 1 \bigr)"), ".tex") == text


def test_a_macro_is_spelt_out_only_where_the_fault_is_in_its_body():
    text = MACROS.replace(r"\begin{document}", "\\newcommand{\\part}{\\frac{1}{4}}\n\\begin{document}")
    assert r"\alpha_i - \frac{1}{2} \norm{\Sum{i}" in mended(slipped(text, r"\half", r"\part"), ".tex")


def test_a_lost_term_is_printed_with_the_authors_macros():
    fixed = as_suggested(slipped(MACROS, r"- \Sum{j} \alpha_j \lab{j} \pt{j}", r"- 3 \vw"), ".tex")
    assert any(rf"L = \vw - \Sum{{{k}}} \alpha_{k} \lab{{{k}}} \pt{{{k}}} \]" in fixed for k in "ij")


@pytest.mark.parametrize("product", ["K(x_i, x_j)", r"\phi(x_i)^T \phi(x_j)"])
def test_a_formula_far_from_the_dual_function_is_not_typed_anew(product):
    wrong = rf"g(\alpha) = \sum_{{i=1}}^n \alpha_i + 3 C \sum_{{i=1}}^n \sum_{{j=1}}^n \alpha_i^2 \mu_j {product}"
    (fault,) = faults(lecture(GRADIENT, wrong))
    assert (fault.code, fault.fix) == ("dual-mismatch", None)
