"""Roles, shapes and facts come from declarations and from use, not from names."""

import pytest

from derive.algebra.quantity import Bound
from tests.problems.problems import MARGIN, MATRICES, SAMPLES, display, read, shapes, values_at, variables

HARD = display(r"\min_{w,b} \frac12 \|w\|^2", MARGIN)
SLACKS = (MARGIN + r" - \xi_i", r"\xi_i \ge 0")
SOFT = display(r"\min_{w,b,\xi} \frac12 \|w\|^2 + C \sum_i \xi_i", *SLACKS)
QUADRATIC = display(r"\min_x \frac12 x^T P x + c^T x", r"x \ge 0")
POSITIVE = Bound(0, strict=True)

ROLES = {
    "scalars with no list": (display(r"\min x^2 + y^2", r"x + y \ge 1"), "x y"),
    "scalars in prose": (r"Minimise $x^2 + y^2$ subject to $x + y \ge 1$.", "x y"),
    "a scalar that is not listed": (display(r"\min_x x^2 + y^2", r"x + y \ge 1"), "x"),
    "coefficients are data": (display(r"\min c^T x", r"Ax \le b"), "x"),
    "a declared b is no intercept": (MATRICES + display(r"\min_w \sum_i w_i^2", "Aw = b"), "w"),
    "slacks missing from the list": (display(r"\min_{w,b} \|w\|^2 + C \sum_i \xi_i", *SLACKS), "w b xi"),
    "alpha is data": (display(r"\min_x -\sum_i \log(\alpha_i + x_i)", r"\sum_i x_i = 1"), "x"),
    "numbered components": (display(r"\min_x x_1^2 + x_2^2", r"x_1 + x_2 \ge 1"), "x_1 x_2"),
    "a list with dots": (display(r"\min_{p_1, \dots, p_n} \sum_i p_i^2", r"\sum_i p_i = 1"), "p"),
    "a star makes a second variable": (
        display(r"\min_{\xi, \xi^*} \sum_i (\xi_i + \xi_i^*)", r"\xi_i, \xi_i^* \ge 0"),
        "xi xi_star",
    ),
    "a subscript zero": (
        display(r"\min_{\theta, \theta_0} \|\theta\|^2", r"y_i (\theta^T x_i + \theta_0) \ge 1"),
        "theta theta_0",
    ),
    "with respect to": (r"Minimise $a^2 + p^2$ with respect to $a$, subject to $a \ge p$.", "a"),
}
SHAPES = {
    "declared": (SAMPLES + SOFT, {"w": "d", "b": "", "xi": "n", "C": "", "x": "n d", "y": "n"}),
    "never declared": (HARD, {"w": "d", "b": "", "x": "n d", "y": "n"}),
    "the author's sizes": (
        r"Take $x_i \in \mathbb{R}^p$ for $i = 1, \dots, N$. " + HARD,
        {"w": "p", "b": "", "x": "N p", "y": "N"},
    ),
    "a training set": (
        r"Take $\{(x_i, y_i)\}_{i=1}^N \subset \mathbb{R}^d \times \{\pm 1\}$. " + HARD,
        {"w": "d", "b": "", "x": "N d", "y": "N"},
    ),
    "matrices": (MATRICES + display(r"\min_x c^T x", r"Ax \le b"), {"x": "n", "c": "n", "A": "m n", "b": "m"}),
    "a centre is a vector": (
        r"Take $x_1, \dots, x_n \in \mathbb{R}^d$. " + display(r"\min_{R,c} R^2", r"\|x_i - c\|^2 \le R^2"),
        {"R": "", "c": "d", "x": "n d"},
    ),
    "a size as a number": (
        SAMPLES + display(r"\min_{w,b} \frac{1}{d} \|w\|^2", MARGIN),
        {"w": "d", "b": "", "x": "n d", "y": "n"},
    ),
    "a matrix that is only inverted": (
        r"Take $c \in \mathbb{R}^n$ and $\Sigma \in S_{++}^n$. "
        + display(r"\min_x (x - c)^T \Sigma^{-1} (x - c)", r"x \ge 0"),
        {"x": "n", "c": "n", "Sigma": "n n"},
    ),
    "two indices": (
        display(r"\min_P \sum_{i=1}^m \sum_{j=1}^n D_{ij} P_{ij}", r"\sum_j P_{ij} = r_i"),
        {"P": "m n", "D": "m n", "r": "m"},
    ),
    "by a comment": (
        "<!-- dualcheck: declare $x, s \\in \\mathbb{R}^k$ -->\n" + display(r"\min_x \|x\|^2", r"x \ge s"),
        {"x": "k", "s": "k"},
    ),
}
FACTS = {
    "labels": (SAMPLES + HARD, "y", {"signs": True}),
    "labels as plus or minus one": (r"Take $s_i = \pm 1$. " + HARD.replace("y_i", "s_i"), "s", {"signs": True}),
    "labels never declared": (HARD, "y", {"signs": True}),
    "real targets": (r"Take $y_i \in \mathbb{R}$. " + HARD, "y", {"signs": False}),
    "targets of a regression": (r"$$\min_w \sum_i (y_i - w^T x_i)^2$$", "y", {"signs": False}),
    "an interval is not a pair of labels": (
        r"Take $t_i \in [0, 1]$. $$\min_w \sum_i (\log(1 + e^{w^T x_i}) - t_i w^T x_i)$$",
        "t",
        {"signs": False, "low": Bound(0), "high": Bound(1)},
    ),
    "a penalty never declared": (SOFT, "C", {"low": POSITIVE}),
    "a penalty that may be zero": (r"Fix $C \ge 0$. " + SOFT, "C", {"low": Bound(0)}),
    "both bounds": (r"Fix $0 < C \le 1$. " + SOFT, "C", {"low": POSITIVE, "high": Bound(1)}),
    "a comment outranks the text": (
        "<!-- dualcheck: assume $C > 2$ -->\nFix $C > 0$. " + SOFT,
        "C",
        {"low": Bound(2, strict=True)},
    ),
    "weights listed with dots": (
        r"Take weights $s_1, \dots, s_N > 0$. $$\min_x \sum_i s_i x_i^2$$",
        "s",
        {"low": POSITIVE},
    ),
    "a right-hand side has no sign": (display(r"\min_x x^2", r"x \ge s"), "s", {"low": None, "high": None}),
    "definite": (r"Take $P \succ 0$. " + QUADRATIC, "P", {"definite": "positive"}),
    "semidefinite": (r"Take $P \succeq 0$. " + QUADRATIC, "P", {"definite": "semi"}),
    "semidefinite, by its cone": (r"Take $P \in \mathbb{S}^n_+$. " + QUADRATIC, "P", {"definite": "semi"}),
    "semidefinite, in words": ("Let $P$ be positive semidefinite. " + QUADRATIC, "P", {"definite": "semi"}),
    "only symmetric": (r"Take $P \in \mathbb{S}^n$. " + QUADRATIC, "P", {"symmetric": True, "definite": ""}),
    "a quadratic form never declared": (QUADRATIC, "P", {"definite": "positive"}),
    "unspecified functions": (display(r"\min_x f(x)", r"g_i(x) \le 0"), "g", {"role": "function", "shown": 1}),
    "the author's spelling": (HARD.replace("_i", "^{(i)}"), "x", {"superscript": True, "shown": 1}),
}


@pytest.mark.parametrize("case", ROLES)
def test_variables(case):
    text, expected = ROLES[case]
    assert variables(read(text)) == expected


@pytest.mark.parametrize("case", SHAPES)
def test_shapes(case):
    text, expected = SHAPES[case]
    assert shapes(read(text)) == expected


@pytest.mark.parametrize("case", FACTS)
def test_facts(case):
    text, name, expected = FACTS[case]
    quantity = read(text).symbols[name]
    assert {field: getattr(quantity, field) for field in expected} == expected


def test_undeclared_matrices_are_found_from_their_products():
    problem = read(display(r"\min_x c^T x", r"Ax \le b"))
    assert values_at(problem, x=[1, 2], c=[3, 4], A=[[1, 0], [0, 1], [5, 1]], b=[1, 1, 1]) == (11, [[0, 1, 6]])


def test_a_bound_on_a_vector_holds_of_its_numbered_components():
    problem = read(display(r"\min_x x_1 + 2 x_2", r"x \ge 0"))
    assert values_at(problem, x_1=3, x_2=4) == (11, [[-3], [-4]])


def test_a_condition_on_the_data_is_no_constraint():
    assert len(read(display(r"\min_x s x^2", r"x \ge 1", "s > 0")).constraints) == 1
