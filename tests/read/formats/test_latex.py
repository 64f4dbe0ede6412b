import pytest

from derive.read.load import from_text
from tests.read.reading import formulas, maths, paragraphs


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"$a$$b$ $$c$$ \(d\) \[e\]", ["a", "b", "c", "d", "e"]),
        ("\\begin{align*}a % no\n\\\\ b\\end{align*}", [r"\begin{align*}a \\ b\end{align*}"]),
        (r"$$\begin{equation*}a\end{equation*}$$", [r"\begin{equation*}a\end{equation*}"]),
        (r"\begin{displaymath}a\end{displaymath}", ["a"]),
        (r"$a \mbox{ if $b$}$", [r"a \mbox{ if $b$}"]),
        (r"$\frac{1}{2$ and $b$", [r"\frac{1}{2", "b"]),
        (r"\def\be{\begin{equation}}\def\ee{\end{equation}}\be a \ee", [r"\begin{equation} a \end{equation}"]),
        (r"\newcommand{\eq}[1]{\[#1\]}\eq{a}", ["a"]),
        (r"\newenvironment{opt}[1]{\[\min_{#1}}{\]}\begin{opt}{w} f\end{opt}", [r"\min_{w} f"]),
        (r"\NewEnviron{eq}{\[\BODY\]}\begin{eq}a\end{eq}", ["a"]),
        (r"\newcommand{\w}{\ensuremath{\mathbf w}\xspace}Let \w be $\w_1$", [r"\mathbf w", r"\mathbf w_1"]),
        (r"\def\w{\ifmmode w\else$w$\fi}\w and $\w$", ["w", "w"]),
        (r"\renewcommand{\(}{\left(}\renewcommand{\)}{\right)}$\(a\)$", [r"\left(a\right)"]),
        (r"$a \only<1>{+ b}\only<2->{- b} \uncover<3>{+ c} \alt<1>{d}{e}\pause$", ["a - b + c e"]),
        (r"\newenvironment{e}{\gather}{\endgather}\begin{e}a\end{e}", [r"\begin{gather}a\end{gather}"]),
        (r"\def\go{\csname gather*\endcsname}\go a\end{gather*}", [r"\begin{gather*} a\end{gather*}"]),
        (r"\begin{xxalignat}{2}a\end{xxalignat}", [r"\begin{align}a\end{align}"]),
        (r"\[a\pagebreak[3]\displaybreak\MoveEqLeft[2]\]", ["a"]),
        (r"$\qty[a]\pqty{b}$", [r"[a]\left(b\right)"]),
        (r"$\pdv[2]{f}{x}$", [r"\frac{\partial^{2} f}{\partial x^{2}}"]),
        (r"$\pdv{f}{x}{y}$", [r"\frac{\partial^2 f}{\partial x\partial y}"]),
        (
            r"\begin{maxie}{x}{f}{}{v=}\addConstraint{x\le 1}\end{maxie}",
            [r"\begin{align*}v=\max_{x}\quad &f\\\text{s.t.}\quad &x\le 1\end{align*}"],
        ),
        (r"\def\a{x}\begin{frame}\def\a{y}$\a$\end{frame}$\a$", ["y", "x"]),
        (r"\setbeamertemplate{item}{$\bullet$}\begin{document}$a$\end{document}$b$", ["a"]),
        (
            r"\begin{mini*}|s|{w}{f(w)}{}{}\addConstraint{g(w)}{\le 0}\end{mini*}",
            [r"\begin{align*}\min_{w}\quad &f(w)\\\text{s.t.}\quad &g(w)\le 0\end{align*}"],
        ),
    ],
)
def test_finds_formulas(text, expected):
    assert formulas(text, ".tex") == expected


@pytest.mark.parametrize(
    "text",
    [
        "% $no$",
        r"\iffalse $no \iff x$ \ifx\a\b \fi $no$ \fi",
        "\\if 0\n$no$\n\\fi",
        "\\if0 $no$\\fi",
        r"\def\iffy{a}\iffalse \iffy $no$ \fi",
        r"\iffalse left open",
        r"\iftrue \else $no$ \fi",
        r"\ifnum 0=1 $no$ \fi",
        r"\newif\ifold \oldfalse \ifold $no$ \fi",
        r"\begin{comment} $no$ \end{comment}",
        r"\excludecomment{old}\begin{old} $no$ \end{old}",
        r"\newcommand{\hide}[1]{}\hide{$no$}",
        "\\begin{lstlisting}\n$no$ % \\end{lstlisting}",
        r"\verb|$no$| \url{a%20$b$}",
        "<<fit, echo=FALSE>>=\nd$x + d$y\n@",
        r"\$5 and a stray $ sign",
        r"\[ left open",
    ],
)
def test_skips_dead_text_and_goes_on(text):
    assert formulas(f"{text}\n\n$yes$ \\[too\\]", ".tex") == ["yes", "too"]


def test_solutions_are_read_even_when_switched_off():
    assert formulas(r"\newif\ifsolutions \solutionsfalse \ifsolutions $a$ \fi", ".tex") == ["a"]


def test_prose_keeps_words_and_flags_titles():
    text = r"""\section*{Dual of $P$}\label{s} Caf\'e \textbf{bold}~\cite{k} \textcolor{red}{x_k}
\begin{frame}[t]{Title}\begin{itemize}\item<2-> one \item[b)] two\end{itemize}\end{frame}"""
    assert paragraphs(text, ".tex") == ["DUAL OF ∎", "Café bold x_k", "TITLE", "one", "b) two"]


def test_an_unclosed_environment_is_noticed():
    document = from_text("\\begin{align} a\n\\section{Next} $b$", ".tex")
    assert formulas(document) == ["b"]
    assert document.notices == ("line 1: \\begin{align} is never closed",)


@pytest.mark.parametrize(
    ("text", "notices"),
    [
        (r"\begin{foreign} a \le \frac12 \end{foreign}", ["mathematics outside any known delimiters is skipped"]),
        (r"\begin{tikzpicture}\node{$a = 1$};\end{tikzpicture}", ["formulas in a picture are skipped"]),
        (r"\begin{tikzpicture}\node{$a$};\end{tikzpicture}", []),
        (r"\newunicodechar{≤}{\le}\begin{document}", []),
    ],
)
def test_skipped_mathematics_is_noticed(text, notices):
    assert from_text(text, ".tex").notices == tuple(f"line 1: {notice}" for notice in notices)


def test_an_edit_within_a_macro_call_reads_the_same_formula_again():
    text = r"\newcommand{\pair}[2]{$#1$ and $#2$}\pair{a}{b + c}"
    second = maths(text, ".tex")[1]
    start, end = second.source_span(2, 3)
    assert second.edited(start, end, "-").text == "b - c"
