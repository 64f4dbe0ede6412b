import pytest

from derive.errors import InputError
from derive.read.load import from_text
from tests.read.reading import formulas, maths, source_of

both_formats = pytest.mark.parametrize("suffix", [".tex", ".md"])


@both_formats
@pytest.mark.parametrize(
    ("definitions", "use", "expected"),
    [
        (r"\newcommand{\s}[2][i]{#2_{#1}}", r"\s{x} + \s[j]y", "x_{i} + y_{j}"),
        (r"\newcommand*\s{a+b}", r"2\s", "2a+b"),
        (r"\newcommand{\s}{a}\providecommand{\s}{b}\providecommand{\t}{c}", r"\s\t", "ac"),
        (r"\DeclareRobustCommand{\s}{a}", r"\s", "a"),
        (r"\global\long\def\s#1#2{#2#1}", r"\s ab", "ba"),
        (r"\def\ip<#1,#2>{#1^T#2}", r"\ip<a,b>", "a^Tb"),
        (r"\let\slack\xi \renewcommand{\xi}{x}", r"\slack+\xi", r"\xi+x"),
        (r"\let\a\phi \let\phi\varphi \let\varphi\a", r"\phi\varphi", r"\varphi\phi"),
        (r"\DeclareMathOperator{\X}{\mathcal{X}}", r"\X", r"\mathcal{X}"),
        (r"\DeclareMathOperator*{\sgn}{sgn}", r"\sgn x", r"\operatorname{sgn} x"),
        (
            r"\DeclarePairedDelimiter\n{\lVert}{\rVert}",
            r"\n*{w}\n[\big]{v}",
            r"\left\lVert w\right\rVert\left\lVert v\right\rVert",
        ),
        (r"\DeclarePairedDelimiterX\ip[2]{(}{)}{#1,#2}", r"\ip{a}{b}", r"\left(a,b\right)"),
        (r"\DeclarePairedDelimiter\n||\let\o\n\def\n{\@ifstar{\o}{\o*}}", r"\n{w}", r"\left|w\right|"),
        (r"\NewDocumentCommand\f{O{0} m o}{#1#2\IfValueT{#3}{_#3}}", r"\f{a}+\f[1]{b}[c]", "0a+1b_c"),
        (r"\newcommand\f[1][]{f\ifthenelse{\isempty{#1}}{}{_#1}}", r"\f+\f[i]", "f+f_i"),
        (r"\newcommand\f[1][]{f\ifx&#1&\else_#1\fi}", r"\f+\f[i]", "f+f_i"),
        (r"\def\mk#1{\expandafter\def\csname v#1\endcsname{\vec #1}}\mk{x}", r"\vx", r"\vec x"),
        (r"\def\ddef#1{\expandafter\def\csname c#1\endcsname{\cal #1}}\ddefloop AB\ddefloop", r"\cB", r"\cal B"),
        (r"\def\a#1{\alpha#1}", r"\a{y}", r"\alpha y"),
        (r"\def\a{x+y}\def\b{2}", r"\frac\a\b \frac1\a", r"\frac{x+y}{2} \frac{1}{x+y}"),
        (
            r"\renewcommand{\left}{\mathopen{}\oldleft}\renewcommand{\frac}[2]{#1\over#2}",
            r"\left(\frac12",
            r"\left(\frac12",
        ),
        (r"\def\l{\mathopen{}\mathclose\bgroup\left}\def\r{\aftergroup\egroup\right}", r"\l(a\r)", r"\left(a\right)"),
        (r"\def\norm#1{\mathpalette\@norm{#1}}", r"\norm{w}", r"\left\|w\right\|"),
        (r"\def\argmin{\mathop{\mathrm{arg\,min}}}", r"\argmin_w", r"\operatorname{arg min}_w"),
        (r"\def\st{\mathop{\rm subject~to}}", r"\st", r"\operatorname{subject to}"),
        (r"\def\T{{\mkern-1.5mu\mathsf{T}}}", r"w^\T", r"w^{\mathsf{T}}"),
        (r"\def\b#1{\mbox{\boldmath $#1$}}", r"\b\beta", r"\boldsymbol{\beta}"),
        ("", r"\pdv{L}{w} \part", r"\frac{\partial L}{\partial w} \partial"),
    ],
)
def test_expands(definitions, use, expected, suffix):
    header = definitions if suffix == ".tex" else f"$${definitions}$$"
    assert formulas(f"{header}\n\n${use}$", suffix) == [expected]


@both_formats
def test_bodies_point_to_the_call_and_arguments_to_themselves(suffix):
    (math,) = maths(r"\newcommand{\n}[1]{\|#1\|}\def\w{\theta}$1 + \n{a - \w}$", suffix)
    assert source_of(math, r"\|") == r"\n{a - \w}"
    assert source_of(math, "-") == "-"
    assert source_of(math, r"\theta") == r"\w"


@both_formats
def test_an_edit_is_read_under_the_macros_of_its_place(suffix):
    math = maths("\\def\\w{a}\\def\\v{c}\r\n$\\w + 1$ \\def\\w{b}", suffix)[0]
    edited = math.edited(*math.source_span(2, 3), r"- \v +")
    assert edited.text == "a - c + 1"
    assert edited.edited(*edited.source_span(0, 1), "z").text == "z - c + 1"


@both_formats
@pytest.mark.parametrize(
    ("definitions", "use", "fault"),
    [
        (r"\def\a{\a\a}", r"\a", "in terms of itself"),
        (r"\def\a{\b}\def\b{\a}", r"\a", "in terms of itself"),
        (r"\def\a#1{#1#1}", r"\a\a", "50,000 tokens"),
        (r"\def\a#1{#1#1#1#1#1#1#1#1}", r"\a{\a{\a{\a{\a{\a{\a{\a x}}}}}}}", "50,000 tokens"),
        (r"\def\a#1#2{}", r"\a x", "argument is missing"),
        ("", "x+" * 10_001, "20,000 characters"),
    ],
    ids=range(6),
)
def test_a_runaway_formula_gets_a_fault_and_the_next_is_read(definitions, use, fault, suffix):
    first, second = maths(f"{definitions} ${use}$ $b$", suffix)
    assert fault in first.fault
    assert (second.text, second.fault) == ("b", "")


def test_a_document_of_runaway_formulas_is_refused():
    with pytest.raises(InputError, match="expand too far"):
        from_text(r"\def\a#1{#1#1#1#1#1#1#1#1}\def\b#1{}" + (r"$\b{" + r"}\a{\b{" + "x" * 6000 + "}}$ ") * 30, ".tex")
