import pytest

from derive.check.run import check_document
from derive.read.load import from_text
from tests.read.reading import maths


def read(text):
    """Each formula, behind a question mark where the reader cannot tell that it is printed so."""
    return ["?" * bool(math.fault) + "".join(math.text.split()) for math in maths(text, ".tex")]


@pytest.mark.parametrize(
    ("setup", "test", "holds"),
    [
        (r"\def\year{2024}", r"\ifnum\year>1999 ", True),
        (r"\def\n{12}\def\m{\n}", r"\ifnum 120=\m\relax", False),
        ("", r"\ifnum-1<0", True),
        (r"\newif\ifdraft", r"\unless\ifdraft", True),
        (r"\newif\ifdraft\drafttrue", r"\unless\ifdraft", False),
        (r"\newif\ifconsole", r"\ifconsole", False),
        (r"\newif\ifresolution", r"\ifresolution", False),
        (r"\newif\ifshowanswers", r"\ifshowanswers", True),
        (r"\newif\ifnosolutions\nosolutionstrue", r"\ifnosolutions", False),
        ("", r"\ifprintanswers", True),
        (r"\newbool{long}\booltrue{long}", r"\iflong", True),
        (r"\newif\iflong{\longtrue}", r"\iflong", False),
        (r"\newif\iflong{\global\longtrue}", r"\iflong", True),
        (r"\def\v{yes}", r"\if y\v", True),
        ("", r"\ifdefined\gamma", True),
        ("", r"\ifx\gamma\delta", False),
        ("", r"\ifx\mine\undefined", True),
        (r"\def\mine{}", r"\ifcsname mine\endcsname", True),
        ("", r"\expandafter\ifx\csname mine\endcsname\relax", True),
    ],
)
def test_a_settled_test_shows_one_branch(setup, test, holds):
    assert read(rf"{setup}{test} $a$\else $b$\fi $c$") == ["a" if holds else "b", "c"]


@pytest.mark.parametrize(
    ("setup", "test", "holds"),
    [
        (r"\newtoggle{x}", r"\iftoggle{x}", False),
        (r"\newtoggle{x}\toggletrue{x}", r"\iftoggle{x}", True),
        (r"\newtoggle{x}\settoggle{x}{true}", r"\nottoggle{x}", False),
        (r"\newboolean{long}\setboolean{long}{true}", r"\ifthenelse{\boolean{long}}", True),
        (r"\newboolean{long}", r"\ifthenelse{\NOT\boolean{long}}", True),
        (r"\def\term{spring}", r"\ifthenelse{\equal{\term}{spring}}", True),
        (r"\def\term{spring}", r"\ifthenelse{\equal{\term}{autumn}}", False),
        (r"\def\week{11}", r"\ifthenelse{\week < 4}", False),
        ("", r"\@ifundefined{mine}", True),
    ],
)
def test_a_settled_test_takes_one_argument(setup, test, holds):
    assert read(rf"{setup}{test}{{$a$}}{{$b$}} $c$") == ["a" if holds else "b", "c"]


@pytest.mark.parametrize(
    "text",
    [
        r"\ifpdf $a$\else $b$\fi",
        r"\ifnum\value{page}>1 $a$\else \iftrue $b$\else $no$\fi\fi",
        r"\ifcase\week $a$\or $b$\fi",
        r"\iftoggle{elsewhere}{$a$}{$b$}",
        r"\ifthenelse{\equal{\jobname}{exam}}{$a$}{$b$}",
        r"\ifthenelse{\equal{x}{x} \AND \isodd{\thepage}}{$a$}{$b$}",
        r"\IfFileExists{x}{$a$}{$b$}",
        r"\ifnovel{x}{$a$}{$b$}",
        r"\newif\iflong \ifpdf\longtrue\else\longfalse\fi \iflong $a$\else $b$\fi",
        r"\ifpdf\def\s#1{#1}\else\def\s#1{}\fi \s{$a$} \s{$b$}",
        r"\ifpdf\endinput $a$ $b$\fi",
    ],
)
def test_an_open_test_puts_every_branch_in_doubt(text):
    assert read(text + " $c$") == ["?a", "?b", "c"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"$a\ifpdf+\else-\fi b$", "?a+-b"),
        (r"\ifpdf\def\s{+}\else\def\s{-}\fi $a\s b$", "?a-b"),
        (r"\def\s{+}\ifpdf\def\s{}\fi $a\s b$", "?ab"),
        (r"\def\drop#1{}$a\ifpdf\drop\fi b$", "?a"),
        (r"\ifpdf\def\s{+}\fi $a\s b$", "a+b"),
        (r"$a\ifodd\thepage\fi$", r"?a\thepage"),
        (r"$a\ifoddpage\marginnote{x}\else{\,}\fi$", r"a{\,}"),
    ],
)
def test_doubt_reaches_a_formula_only_if_it_could_change_it(text, expected):
    assert read(text) == [expected]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\begin{quote}\let\s=-\end{quote}", "+"),
        (r"Words {\def\s{-}}", "+"),
        (r"\begingroup\def\s{-}\endgroup", "+"),
        (r"$\def\s{-}$", "+"),
        (r"\newenvironment{e}{\def\s{-}}{}\begin{e}\end{e}", "+"),
        (r"\begin{quote}\def\s{*}\gdef\s{-}\end{quote}", "-"),
        (r"\AtBeginDocument{\def\s{-}}", "-"),
        (r"\def\t{-}\edef\s{\t}\def\t{*}", "-"),
        (r"\let\s\le \providecommand{\le}{>}", r"\le"),
        (r"\def\s{\xi}\begin{quote}\renewcommand{\xi}{x}\end{quote}", r"\xi"),
        (r"\def\s{\mu}\providecommand{\mu}{m}", r"\mu"),
    ],
)
def test_the_definition_in_force_is_the_one_of_tex(text, expected):
    assert read(r"\def\s{+}" + text + r" $\s$") == [expected]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (r"\only<1>{$a$}\only<2>{$b$}", ["?a", "b"]),
        (r"\only<2->{$a$}\uncover<1>{$b$}\only<3>{}", ["a", "b"]),
        (r"\alt<1>{$a$}{$b$}\pause", ["?a", "b"]),
        (r"\only<+>{$a$}\only<+->{$b$}", ["?a", "b"]),
        (r"\begin{onlyenv}<1>$a$\end{onlyenv}\begin{onlyenv}<2>$b$\end{onlyenv}", ["?a", "b"]),
        (r"\begin{overprint}\onslide<1>$a$\onslide<2>$b$\end{overprint}", ["?a", "b"]),
        (r"$a\only<1>{+b}\only<2>{-b}$", ["a-b"]),
        (r"$a\only{+b}<1>\only{-b}<2>$", ["a-b"]),
        (r"$a\only<1>{+b}$ \visible<2>{words}", ["?a+b"]),
        (r"$a\uncover<1>{+b}\uncover<2>{-b}$", ["?a+b-b"]),
        (r"$a\only<handout>{+b}\only<beamer>{-b}\only<handout:0>{+c}$", ["a-b+c"]),
    ],
)
def test_what_counts_is_the_last_slide_of_its_own_frame(body, expected):
    assert read(rf"\begin{{frame}}{body}\end{{frame}}\begin{{frame}}\only<9>{{}}\end{{frame}}") == expected


def test_a_formula_in_doubt_is_neither_accused_nor_fixed():
    problem = r"Consider \[\min_x x^2 \quad \text{s.t.} \quad x \ge 3.\] Its Lagrangian is "
    slip = r"\[L(x, \mu) = x^2 - \mu (x + 3).\]"
    assert check_document(from_text(problem + slip, ".tex")).findings[-1].verdict == "wrong"
    last = check_document(from_text(rf"{problem}\ifhandout{slip}\fi", ".tex")).findings[-1]
    assert (last.verdict, last.fix) == ("unchecked", None)
    assert r"\ifhandout" in last.message
