"""What the reader knows of standard commands: which may be redefined, and what packages define."""

from functools import cache

from derive.read.limits import Budget
from derive.read.macros.definitions import DEFINERS
from derive.read.macros.names import commands
from derive.read.macros.table import Macro, Macros
from derive.read.macros.tokens import Stream, Token

DISPLAYS = frozenset(
    name + star
    for name in "equation align alignat flalign xalignat xxalignat eqnarray gather multline".split()  # noqa: SIM905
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
\NewDocumentCommand\pdv{s o m g g}{\IfValueTF{#5}{\frac{\partial^2 #3}{\partial #4\partial #5}}{\IfValueTF{#4}%
{\frac{\partial\IfValueT{#2}{^{#2}} #3}{\partial #4\IfValueT{#2}{^{#2}}}}%
{\frac{\partial\IfValueT{#2}{^{#2}}}{\partial #3\IfValueT{#2}{^{#2}}}}}} \let\dv\pdv
\NewDocumentCommand\qty{g}{\IfValueT{#1}{\left\{#1\right\}}} \def\vdot{\cdot}
\def\pqty#1{\left(#1\right)} \def\bqty#1{\left[#1\right]} \def\Bqty#1{\left\{#1\right\}} \def\vqty#1{\left|#1\right|}
\NewDocumentCommand\vb{s m}{\mathbf{#2}}
\def\xspace{} \def\relax{} \def\protect{} \def\expandafter{} \def\noexpand{} \def\ignorespaces{} \def\unskip{}
\def\long{} \def\begingroup{} \def\endgroup{} \def\detokenize#1{#1} \def\texorpdfstring#1#2{#1}
\def\ddefloop#1\ddefloop{\dualcheck@each\ddef{#1}}
\NewDocumentCommand\dualcheck@optidef{m d|| o d<> m m m m}{\begin{align*}#8#1_{#5}\quad &#6}
\NewDocumentCommand\addConstraint{m G{} g}{\\\text{s.t.}\quad &#1#2\IfValueT{#3}{\quad #3}}
\def\breakObjective#1{#1}
\NewDocumentEnvironment{empheq}{o m}{\begin{align*}}{\end{align*}}
\NewDocumentEnvironment{numcases}{m}{\[#1\begin{cases}}{\end{cases}\]}
\NewDocumentEnvironment{math}{}{\(}{\)} \NewDocumentEnvironment{displaymath}{}{\[}{\]}
"""
_PACKAGES += "".join(
    rf"\NewDocumentEnvironment{{{name}{mark}}}{definition}"
    for name, definition in (
        *(
            (sense + ending, rf"{{}}{{\dualcheck@optidef\{sense}}}{{\end{{align*}}}}")
            for sense in ("min", "max", "argmin", "argmax")
            for ending in ("i", "ie")
        ),
        ("xalignat", r"{m}{\begin{align}}{\end{align}}"),
        ("xxalignat", r"{m}{\begin{align}}{\end{align}}"),
        ("IEEEeqnarray", r"{o m}{\begin{eqnarray}}{\end{eqnarray}}"),
        ("dmath", r"{o}{\[}{\]}"),
    )
    for mark in ("", "*", "!")
)
# An environment is a pair of commands, which the definition of another one may call.
_PACKAGES += "".join(
    rf"\def\csname {name}\endcsname{{\begin{{{name}}}}}\def\csname end{name}\endcsname{{\end{{{name}}}}}"
    for name in (*sorted(DISPLAYS), "displaymath", "math")
)

_IN_FORMULAS = r"""
\def\ensuremath#1{#1} \def\lefteqn#1{#1} \def\mathchoice#1#2#3#4{#1} \def\aftergroup#1{} \def\bgroup{} \def\egroup{}
\def\mathopen#1{#1} \def\mathclose#1{#1} \def\mathrel#1{#1} \def\mathbin#1{#1} \def\mathord#1{#1}
\def\mathinner#1{#1} \def\mathpunct#1{#1} \def\delimsize{} \def\nonscript{} \def\allowbreak{} \def\hbox{\mbox}
\NewDocumentCommand\marginnote{o m o}{} \let\marginpar\marginnote \newcommand\footnote[2][]{} \def\checkoddpage{}
\def\part{\partial} \def\infin{\infty} \def\isin{\in} \def\exist{\exists} \def\sdot{\cdot} \def\plusmn{\pm}
\def\lang{\langle} \def\rang{\rangle} \def\rarr{\rightarrow} \def\larr{\leftarrow} \def\Rarr{\Rightarrow}
\def\rArr{\Rightarrow} \def\Lrarr{\Leftrightarrow} \def\lrArr{\Leftrightarrow} \def\bold{\mathbf} \def\Bbb{\mathbb}
\def\mleft{\left} \def\mright{\right} \newcommand\pause[1][]{} \def\raisetag#1{}
\def\reversemarginpar{} \def\normalmarginpar{}
\let\displaybreak\pause \let\pagebreak\pause \let\nopagebreak\pause \let\nolinebreak\pause \let\MoveEqLeft\pause
\let\allowdisplaybreaks\pause \newcommand\linebreak[1][]{\newline}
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
