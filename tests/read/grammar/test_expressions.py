"""Each spelling gives the tree that is written out here, or the same tree as a spelling that is."""

from fractions import Fraction

import pytest

from derive.read.grammar import parse
from derive.read.tree import (
    Big,
    Call,
    Cases,
    Derivative,
    Group,
    Inner,
    Listing,
    Matrix,
    Name,
    Norm,
    Number,
    Power,
    Product,
    Quotient,
    Range,
    Relation,
    SetOf,
    Signed,
    Special,
    Subscript,
    Terms,
    Transpose,
    Unreadable,
    Words,
)

a, b, f, i, j, n, t, w, x, C, L = map(Name, "abfijntwxCL")
ZERO, ONE, TWO = (Number(Fraction(value)) for value in range(3))
HALF = Quotient(ONE, TWO)
a_i = Name("a", below=(i,))


def times(*factors):
    return Product(factors, ("",) * (len(factors) - 1))


def equals(left, right):
    return Relation((left, right), ("=",))


SPELLINGS = [
    (Name("alpha", marks=("hat",), below=(i,)), [r"\hat\alpha_i", r"\hat{\alpha_i}", r"{\hat α}_i", "α̂ᵢ"]),
    (
        Name("x", "bold", below=(i,)),
        [r"\mathbf{x}_i", r"\bm{x_i}", r"{\bf x}_i", r"\vec x_i", r"\textbf{x}_i", "𝐱_i", "→x_i"],
    ),
    (Name("L", "cal"), [r"\mathcal L", r"{\cal L}", r"\mathscr{L}", "𝓛", "ℒ"]),
    (Name("a", marks=("star",), below=(i,)), ["a_i^*", r"a^\star_i", r"{a^{\ast}}_i", "a_i*"]),
    (Name("a", marks=("prime",), below=(i,)), ["a'_i", "a_i'", r"a_i^\prime", "a_i^{'}"]),
    (Name("S", "cal", ("plus",)), [r"\mathcal{S}_+", r"\mathcal{S}^+"]),
    (Name("x", above=(i,)), ["x^{(i)}", r"x^{\left(i\right)}", "x⁽ⁱ⁾"]),
    (Name("K", below=(i, j)), ["K_{ij}", "K_{i,j}", "K_{i j}", r"K\_{ij}"]),
    (Name("K", below=(Name("l"), n)), ["K_{ln}"]),
    (Name("x", below=(Name("n", marks=("prime",)),)), ["x_{n'}"]),
    (Name("w", below=(Name("opt", "text"),)), ["w_{opt}", r"w_\text{opt}", r"w_{\rm opt}"]),
    (Name("N", below=(Name("SV", "text"),)), ["N_{SV}", r"N_{\mathrm{SV}}"]),
    (Name("a", above=(Name("new", "text"),)), ["a^{new}", r"a^\text{new}"]),
    (Name("varepsilon"), [r"\varepsilon", "ε"]),
    (Name("epsilon"), [r"\epsilon", "ϵ"]),
    (Number(Fraction(1), True), [r"\mathbf{1}", r"\mathbb 1", r"\vec{1}", r"\mathbf{1}_n", "𝟏"]),
    (Number(Fraction(1, 2)), ["0.5", ".5", "0{,}5"]),
    (Power(Name("R", "bb"), n), [r"\mathbb{R}^n", r"\Re^n", r"\R^n", "ℝⁿ", r"{\rm I\!R}^n"]),
    (Power(Name("R", "bb", ("plus",)), n), [r"\mathbb{R}_+^n", r"\mathbb{R}^n_{\geq 0}"]),
    (Power(Name("S", "bb", ("plus", "plus")), n), [r"\mathbb{S}_{++}^n"]),
    (Power(a_i, TWO), ["a_i^2", "a^2_i", "{a_i}^2", "aᵢ²"]),
    (Power(Name("e"), t), ["e^t"]),
    (Power(x, HALF), [r"\sqrt{x}", "x^{1/2}", "√x"]),
    (Transpose(w), ["w^T", r"w^\top", r"w^{\intercal}", r"w^{\mathsf T}", r"w^\text{T}", "w^t", "wᵀ", "w{^T}"]),
    (Transpose(Name("w", marks=("star",))), ["w^{*T}", "w^*^T", "{w^*}^T", r"w^{\star\top}", "w^{T*}"]),
    (Transpose(Name("x", above=(i,))), ["x^{(i)T}", "{x^{(i)}}^T", "x^{(i)^T}"]),
    (Transpose(a_i), ["a_i^T", "a^T_i"]),
    (Transpose(Group((x,))), ["(x)'", r"\left(x\right)^T", r"\bigl(x\bigr)^t"]),
    (Subscript(Power(Name("K"), Signed("-", ONE)), (i, j)), ["K^{-1}_{ij}"]),
    (Subscript(Group((times(C, x),)), (i,)), ["(Cx)_i"]),
    (HALF, [r"\frac12", r"\tfrac{1}{2}", r"\frac 1 2", "1/2", r"{1 \over 2}", "½"]),
    (times(HALF, x), ["1/2 x", r"\frac12x"]),
    (Quotient(ONE, times(TWO, n)), ["1/{2n}"]),
    (Quotient(Power(x, TWO), times(TWO, C)), ["x^2/2C"]),
    (Quotient(ONE, times(f, Group((x,)))), ["1/f(x)"]),
    (Product((w, x), ("dot",)), [r"w \cdot x", "w.x", "w⋅x"]),
    (Terms((a, Signed("-", b))), ["a - b", "a \u200b− b", r"\color{red}{a} \textcolor{blue}{- b}", r"\boxed{a - b}"]),
    (Terms((ONE, Signed("-", Name("y", "bold")))), [r"\mathbf{1 - y}"]),
    (Terms((x, Signed("-", Terms((a, Signed("+", b)))))), [r"x - \underbrace{a + b}_{=0}", r"x - \cancel{a + b}"]),
    (Terms((x, Signed("-", a), Signed("+", b))), [r"x \underbrace{- a + b}_{=0}"]),
    (
        Norm(w),
        [r"\|w\|", "||w||", r"\lVert w \rVert", r"\rVert w \rVert", r"\parallel w \parallel", r"\norm{w}", "‖w‖"],
    ),
    (Power(Norm(w, "2"), TWO), [r"\|w\|_2^2", "||w||^2_2", r"\left|\left|w\right|\right|_{2}^{2}"]),
    (Norm(w, "infinity"), [r"\|w\|_\infty"]),
    (Norm(times(Norm(a), b)), [r"\| \|a\| b \|"]),
    (times(Norm(a, single=True), Norm(b, single=True)), ["|a||b|", r"\abs{a} \lvert b \rvert"]),
    (Inner(w, x), [r"\langle w, x \rangle", "<w,x>", r"\left< w, x \right>", r"\langle w | x \rangle_{\mathcal H}"]),
    (Terms((times(a, Inner(w, x)), Signed("+", b))), ["a<w,x> + b"]),
    (Call("max", (ZERO, t)), [r"\max(0, t)", r"\max\{0, t\}", "[t]_+", "(t)^+", "max(0,t)"]),
    (Call("log", (x,)), ["log(x)", r"ln \: x", "lnx", "logx"]),
    (times(a, Call("log", (x,))), ["alog(x)", "alnx"]),
    (Number(Fraction(12000)), ["12,000", "12{,}000", r"12\,000"]),
    (equals(x, Number(Fraction(1500))), ["x = 1,500"]),
    (Group((ONE, Number(Fraction(500)))), ["(1,500)", r"(1, 500)"]),
    (Group((a, b, x)), [r"\langle a, b, x \rangle"]),
    (Quotient(TWO, Number(Fraction(100))), [r"2\%"]),
    (Quotient(times(C, L), times(L, C)), ["CL/LC"]),
    (times(Power(b, t), Name("x", below=(t,))), ["b^t x_t"]),
    (times(Transpose(w), x), [r"w\T x", r"w^\trans x"]),
    (Transpose(Power(x, i)), ["x^{iT}"]),
    (Big("sum", (), None, times(a_i, a_i)), [r"\Sigma a_i a_i"]),
    (times(Name("Sigma"), a_i), [r"\Sigma a_i"]),
    (Big("max", (equals(i, ONE),), n, a_i), [r"\max_{i=1}^n a_i"]),
    (Big("max", (a, b), None, f), [r"\mathop{\max_a}_b f", r"\max_{a; b} f", r"\underbrace{max}_{a, b} f"]),
    (
        Quotient(Derivative(f, x), Derivative(f, w)),
        [r"\frac{\partial f / \partial x}{\partial f / \partial w}"],
    ),
    (Derivative(Derivative(L, x), x), [r"\nabla^2_{xx} L", r"\nabla_x^2 L"]),
    (Relation((Terms((a, Signed("-", b))), C), ("in",)), [r"a \succeq_C b", r"b \le_{C} a"]),
    (Relation((Signed("-", a), C), ("in",)), [r"a \preceq_C 0"]),
    (Relation((a, b), ("?=",)), [r"a \stackrel{?}{=} b"]),
    (equals(a, x), [r"a \xlongequal[u]{v} x", r"a \overset{(a)}{=} x", r"a \mathop{=}^{(1)} x"]),
    (Relation((Listing((a_i, Signed("-", b))), ZERO), (">=",)), [r"a_i, -b \ge 0"]),
    (Matrix(((a, ZERO), (ZERO, b))), [r"\begin{bmatrix} a & \\ & b \end{bmatrix}", r"\pmatrix{a & 0 \cr 0 & b}"]),
    (Matrix(((a, b), (Transpose(b), x))), [r"\begin{bmatrix} a & b \\ * & x \end{bmatrix}"]),
    (Matrix(((a, Signed("-", b)),)), [r"[a \; -b]", r"(a \quad -b)", r"\begin{bmatrix} a, & -b \end{bmatrix}"]),
    (times(x, Group((times(a, b),), "[]")), [r"x [a \; b]"]),
    (Matrix(((Matrix(((a, b),)), x),)), [r"\begin{bmatrix} \begin{matrix} a & b \end{matrix} & x \end{bmatrix}"]),
    (
        Call("det", (Matrix(((a, b), (x, w))),)),
        [r"\begin{vmatrix} a & b \\ x & w \end{vmatrix}", r"\left|\begin{matrix} a & b \\ x & w \end{matrix}\right|"],
    ),
    (Norm(Matrix(((a,), (b,)))), [r"\left\| \begin{array}{c} a \\ b \end{array} \right\|"]),
    (times(Name("SO", "text"), Group((n,))), [r"\mathrm{SO}(n)"]),
    (
        Cases((a, b), ((Words("if"), equals(x, ZERO)), (Words("else"),))),
        [r"\begin{cases} a \\ \quad \text{if } x = 0 \\ b & \text{else} \end{cases}"],
    ),
    (Call("sign", (x,)), [r"\text{sign}(x)", r"\operatorname{sgn} x", "sign(x)"]),
    (times(Call("log", (times(a, b),)), Call("exp", (x,))), [r"\ln ab \exp x", r"\log{ab} \exp[x]"]),
    (Call("union", (a, b)), [r"a \cup b"]),
    (Group((Signed("±", ONE),), "{}"), [r"\{\pm 1\}", r"\\{ \pm 1 \\}"]),
    (Relation((x, Group((ZERO, ONE), "(]")), ("in",)), [r"x \in (0, 1]", r"x \in ]0, 1]"]),
    (times(f, Group((Special("placeholder"), x))), [r"f(\cdot, x)", "f(., x)"]),
    (times(f, Group((a, Call("given", (b,))))), ["f(a|b)", r"f(a \mid b)"]),
    (SetOf(i, (Relation((a_i, ZERO), (">",)),)), [r"\{i : a_i > 0\}", r"\{ i \mid a_i > 0 \}"]),
    (Big("sum", (equals(i, ONE),), n, a_i), [r"\sum_{i=1}^n a_i", r"\sum\limits^n_{i=1} a_i", r"\Sigma_{i=1}^n a_i"]),
    (Big("sum", (i, j), None, x), [r"\sum_{i,j} x", r"\sum_{ij} x", r"\underset{i,j}{\sum} x"]),
    (Terms((Big("sum", (), None, a_i), Signed("+", b))), [r"\sum a_i + b"]),
    (times(Quotient(C, n), Big("sum", (i,), None, a_i)), [r"C/n \sum_i a_i"]),
    (Big("sum", (t,), None, Power(x, t)), [r"\sum_t x^t"]),
    (
        Big("min", (w,), None, Terms((a, Signed("+", b)))),
        [
            r"\min_w a + b",
            r"\mbox{minimize}_{w} \quad a + b",
            r"\underset{w}{\text{min}} & a + b",
            r"min_w: \\ a + b",
            r"a + b \to \min_w",
        ],
    ),
    (Big("max", (), None, f), ["Maximize: f", r"\max.\ f", r"f \rightarrow \text{max}", r"f = \max!"]),
    (
        Big("argmin", (w,), None, f),
        [r"\arg\min_w f", r"\operatorname*{arg\,min}_w f", r"\argmin_w f", r"\arg_w \min f"],
    ),
    (Big("min", (Range((j,), ONE, n), equals(a, ONE)), None, f), [r"\min_{\substack{j=1,\dots,n \\ a=1}} f"]),
    (Terms((Big("min", (a,), None, f), Signed("+", Big("max", (b,), None, f)))), [r"\min_a f + \max_b f"]),
    (equals(Big("min", (w,), None, L), f), [r"\min_w L = f", r"L = f \to \min_w"]),
    (
        Derivative(L, w),
        [
            r"\frac{\partial L}{\partial w}",
            r"\frac{\partial}{\partial w} L",
            r"\frac{\mathrm{d}L}{\mathrm{d}w}",
            r"\partial L / \partial w",
            "dL/dw",
            r"\partial_w L",
            r"\nabla_w L",
            r"\nabla L_w",
            r"\pdv{L}{w}",
        ],
    ),
    (Derivative(Name("f", below=(i,)), None), [r"\nabla f_i"]),
    (times(Transpose(Derivative(times(f, Group((x,))), None)), w), [r"\nabla f(x)^T w"]),
    (Quotient(Name("d", below=(i,)), Name("d", below=(j,))), [r"\frac{d_i}{d_j}"]),
    (equals(a, b), [r"a \stackrel{!}{=} b", r"a \overset{\eqref{eq:def}}{=} b"]),
    (Relation((a, b), (":=",)), [r"a \overset{\text{def}}{=} b", r"a \triangleq b", r"a \equiv b", "a : = b"]),
    (Relation((a, b), (">=",)), [r"a \geqslant b", "a >= b", "a ≥ b"]),
    (Relation((a, b), (">=",), curly=True), [r"a \succeq b", "a ⪰ b"]),
    (Relation((a, b), ("!=",)), [r"a \ne b", r"a \not= b"]),
    (Relation((f, a, b), (":", "to")), [r"f: a \to b"]),
    (equals(None, a), ["= a", "=\u00a0a \\", "=\\\ta\r\n"]),
    (equals(Name("margin", "text"), a), [r"\text{margin} = a", "margin = a"]),
    (Relation((Listing((a, Name("a", marks=("star",)))), ZERO), (">=",)), [r"a, a^* \ge 0", r"a^{(*)} \ge 0"]),
    (
        Matrix(((a, b), (x, w))),
        [r"\begin{bmatrix} a & b \\ x & w \end{bmatrix}", r"\left(\begin{array}{cc} a & b \\ x & w \end{array}\right)"],
    ),
    (
        equals(f, Cases((a, Signed("-", Special("infinity"))), ((Words("if"), equals(x, ZERO)), (Words("else"),)))),
        [
            r"f = \begin{cases} a & \text{if } x = 0 \\ -\infty & \text{else} \end{cases}",
            r"f = \left\{\begin{array}{ll} a, & \mbox{if $x = 0$} \\ -\inf, & else \end{array}\right.",
        ],
    ),
]


@pytest.mark.parametrize(("text", "tree"), [(text, tree) for tree, texts in SPELLINGS for text in texts])
def test_spelling(text, tree):
    assert parse(text) == (tree,)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (r"a = \foo x", r"\foo"),
        ("a = b +", "nothing follows +"),
        ("a = {b + c}^2", "no visible brackets"),
        ("x^10", "two numbers"),
        ("x^0.5", "two numbers"),
        ("x = 1{,}125", "decimal point"),
        (r"\nabla^3 f", "higher order"),
        (r"\frac{\partial L}{w}", r"second \partial"),
        (r"\hat{a + b}", "accent"),
        (r"\frac{a}{}", "empty"),
        ("L = 0,5 w^2", "decimal point"),
        (r"i = 1, 3, \dots, n", "steps of one"),
        (r"a = b \vee c", r"\vee"),
        (r"a = b}", "no partner"),
        (r"a = \left( b \right.", "no partner"),
        (r"a = (b + \foo{c}", r"\foo"),
    ],
)
def test_refusal_names_its_cause(text, cause):
    (item,) = parse(text)
    assert isinstance(item, Unreadable)
    assert cause in item.reason
    assert not item.unbalanced


@pytest.mark.parametrize(
    ("text", "stray"),
    [
        ("a = (b + c", "("),
        (r"a = b\|^2 + c", r"\|"),
        ("a = b + c)^2", ")"),
        (r"a = \frac{[b + c}{2}", "["),
        (r"a = \big[ b (c + d \big]", "("),
        ("f(a, b = c", "("),
        ("f a, b) = c", ")"),
        (r"a = (b + c \\ = d", "("),
        (r"a = (1 - \xi_)", "("),
    ],
)
def test_unbalanced_brackets_are_located(text, stray):
    (item,) = parse(text)
    assert item.unbalanced
    assert item.span == (0, len(text))
    assert text[slice(*item.fault)] == stray


@pytest.mark.parametrize("text", [r"\leq", "=", "(a", "x_n)", "k <", r"\tanh", "^{(1)}", r"=, \ge"])
def test_a_scrap_that_prose_quotes_is_a_fragment(text):
    (item,) = parse(text)
    assert item.fragment
    assert not item.unbalanced


@pytest.mark.parametrize("text", ["a = b +", "= (a", r"\min (a", "a (b + c d", r"\foo{a}", r"\frac{a}{}"])
def test_a_broken_statement_is_no_fragment(text):
    (item,) = parse(text)
    assert not item.fragment
