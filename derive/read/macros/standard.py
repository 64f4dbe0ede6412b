"""What the reader knows of standard commands: which may be redefined, and what packages define."""

from functools import cache

from derive.read.limits import Budget
from derive.read.macros.definitions import DEFINERS
from derive.read.macros.table import Macro, Macros
from derive.read.macros.tokens import Stream, Token


def commands(names: str) -> frozenset[str]:
    return frozenset(f"\\{name}" for name in names.split())


DISPLAYS = frozenset(
    name + star
    for name in "equation align alignat flalign xalignat eqnarray gather multline".split()  # noqa: SIM905
    for star in ("", "*")
)
INNER_ENVIRONMENTS = frozenset(
    {"aligned", "alignedat", "gathered", "split", "cases", "dcases", "array", "matrix", "pmatrix", "bmatrix"}
)

# Redefining one of these changes how the page looks, never what it says.
_LAYOUT = commands(
    r"""left right middle frac dfrac tfrac sqrt sum prod limits nolimits text mbox mathrm mathbf mathbb mathcal
    boldsymbol operatorname underbrace overbrace quad qquad label tag ref eqref cite item par emph textbf textit
    chapter section subsection subsubsection paragraph frametitle caption footnote input include ensuremath
    begin end color textcolor boxed only \ , ; ! { } | else fi iftrue iffalse"""
) | {
    f"\\{side}{{{name}}}"
    for side in ("begin", "end")
    for name in (*DISPLAYS, *INNER_ENVIRONMENTS, "document", "frame", "itemize", "enumerate", "comment", "verbatim")
}

# A body that uses these draws or computes. The macro's name then says more than its expansion would.
_PRIMITIVES = commands(
    """futurelet mathpalette ooalign setbox sbox usebox vbox vtop vrule hrule halign ialign mathchar mathaccent
    delimiter radical catcode mathcode uppercase lowercase dimexpr numexpr loop ifcase ifdim afterassignment
    tikz pgfmathparse fontdimen wd ht dp mathcharswap rotatebox reflectbox"""
)
_READ_INTERNALS = commands("@ @ifstar @ifnextchar @empty @undefined")

_PACKAGES = r"""
\NewDocumentCommand\norm{s o m}{\left\|#3\right\|} \NewDocumentCommand\abs{s o m}{\left|#3\right|}
\def\R{\mathbb{R}} \let\RR\R \let\reals\R \let\Reals\R
\def\argmin{\operatorname{argmin}} \def\argmax{\operatorname{argmax}}
\NewDocumentCommand\pdv{s m g}{\IfValueTF{#3}{\frac{\partial #2}{\partial #3}}{\frac{\partial}{\partial #2}}}
\NewDocumentCommand\vb{s m}{\mathbf{#2}}
\def\xspace{} \def\relax{} \def\protect{} \def\expandafter{} \def\noexpand{} \def\ignorespaces{} \def\unskip{}
\def\global{} \def\long{} \def\begingroup{} \def\endgroup{} \def\detokenize#1{#1} \def\texorpdfstring#1#2{#1}
\def\ddefloop#1\ddefloop{\dualcheck@each\ddef{#1}}
\NewDocumentCommand\dualcheck@optidef{m d|| o d<> m m m m}{\begin{align*}#1_{#5}\quad &#6}
\NewDocumentCommand\addConstraint{m m g}{\\\text{s.t.}\quad &#1#2\IfValueT{#3}{\quad #3}}
\def\breakObjective#1{#1}
\NewDocumentEnvironment{empheq}{o m}{\begin{align*}}{\end{align*}}
\NewDocumentEnvironment{numcases}{m}{\[#1\begin{cases}}{\end{cases}\]}
\NewDocumentEnvironment{math}{}{\(}{\)} \NewDocumentEnvironment{displaymath}{}{\[}{\]}
""" + "".join(
    rf"\NewDocumentEnvironment{{{name}{mark}}}{definition}"
    for name, definition in (
        ("mini", r"{}{\dualcheck@optidef\min}{\end{align*}}"),
        ("maxi", r"{}{\dualcheck@optidef\max}{\end{align*}}"),
        ("argmini", r"{}{\dualcheck@optidef\argmin}{\end{align*}}"),
        ("argmaxi", r"{}{\dualcheck@optidef\argmax}{\end{align*}}"),
        ("IEEEeqnarray", r"{o m}{\begin{eqnarray}}{\end{eqnarray}}"),
        ("dmath", r"{o}{\[}{\]}"),
    )
    for mark in ("", "*", "!")
)

_IN_FORMULAS = r"""
\def\ensuremath#1{#1} \def\lefteqn#1{#1} \def\mathchoice#1#2#3#4{#1} \def\aftergroup#1{} \def\bgroup{} \def\egroup{}
\def\mathopen#1{#1} \def\mathclose#1{#1} \def\mathrel#1{#1} \def\mathbin#1{#1} \def\mathord#1{#1}
\def\mathinner#1{#1} \def\mathpunct#1{#1} \def\delimsize{} \def\nonscript{} \def\allowbreak{} \def\hbox{\mbox}
\NewDocumentCommand\marginnote{o m o}{} \let\marginpar\marginnote \newcommand\footnote[2][]{} \def\checkoddpage{}
\def\part{\partial} \def\infin{\infty} \def\isin{\in} \def\exist{\exists} \def\sdot{\cdot} \def\plusmn{\pm}
\def\lang{\langle} \def\rang{\rangle} \def\rarr{\rightarrow} \def\larr{\leftarrow} \def\Rarr{\Rightarrow}
\def\rArr{\Rightarrow} \def\Lrarr{\Leftrightarrow} \def\lrArr{\Leftrightarrow} \def\bold{\mathbf} \def\Bbb{\mathbb}
\def\mleft{\left} \def\mright{\right} \newcommand\pause[1][]{}
"""


def may_define(name: str, macro: Macro) -> bool:
    if name in _LAYOUT or name in DEFINERS or name == "\\ddefloop":
        return False
    used = [token.text for token in macro.body if isinstance(token, Token)]
    if used in (["\\relax"], ["\\undefined"], ["\\@undefined"]):  # clears the way for a package's definition
        return False
    return not any(text in _PRIMITIVES or (text.startswith("\\@") and text not in _READ_INTERNALS) for text in used)


@cache
def defaults(in_math: bool) -> dict[str, Macro]:
    """The macros of common packages, for names that the document leaves undefined."""
    stream = Stream(_PACKAGES + (_IN_FORMULAS if in_math else ""), Budget())
    macros = Macros(stream.budget)
    found = {}
    while token := stream.next():
        if token.text in DEFINERS:
            for name, macro in DEFINERS[token.text](stream, macros):
                macros.define(name, macro)
                found[name] = macro
    return found
