"""A problem that is to be solved keeps every constraint, range and declared shape, or is refused."""

import pytest

from derive.algebra.expr import Norm, Within
from derive.discourse.notes import Notes
from derive.errors import InputError
from derive.problems.primal import read_primal
from derive.read.load import from_text
from tests.problems.problems import display, read, shapes, values_at, variables

NEAREST = r"\min_x \sum_{i=1}^n (x_i - a_i)^2"
RESIDUAL = r"\min_x \|Ax - b\|^2"
QUADRATIC = r"$$\min_x \frac12 x^T P x + c^T x$$"
REFUSED = {
    "a set under the min": (r"$$\min_{x \in \mathcal{D}} x^2$$", "set"),
    "a set declared above": (r"Let $x \in \mathbb{Z}^n$. " + display(RESIDUAL), "set"),
    "signs": (display(NEAREST, r"x_i \in \{-1, 1\}"), "set"),
    "either sign": (display(r"\min_x x^2", r"x = \pm 1"), "neither"),
    "an undefined function": (display(r"\min_x x^2", "h(x) = b"), "neither"),
    "a set of indices": (display(NEAREST, r"x_i \ge 1, i \in S"), "part of a range"),
    "ordered pairs": (display(NEAREST, r"x_i - x_j \le 1, i < j"), "part of a range"),
    "a condition on the data": (display(NEAREST, r"x_i \ge 1 \text{ if } a_i > 0"), "part of a range"),
    "a shorter sum": (display(NEAREST, r"\sum_{i=1}^k x_i = 1"), "part of a range"),
    "some index": (display(NEAREST, r"x_i \ge 1 \text{ for some } i"), "some index"),
    "alternatives": (display(r"\min_x x^2", r"x \ge 1 \text{ or } x \le -1"), '"or"'),
    "a declared length": (r"Let $a \in \mathbb{R}^m$. " + display(NEAREST), "length"),
    "words": (display(RESIDUAL) + " where $x$ is an integer.", "in words"),
    "bars round a vector": (display(RESIDUAL, r"|x| \le 1"), "norm or its entries"),
    "no list of variables": (r"$$\min \|x - a\|^2$$", "variables"),
    "a loose inequality": (display(RESIDUAL) + r" In our plant $x \le 3$.", "may be a constraint"),
}
NONNEGATIVE = {
    "declared above": r"Let $x \ge 0$. We solve " + display(RESIDUAL),
    "in the next sentence": display(RESIDUAL) + r" We also require that $x \ge 0$.",
    "before the objective": r"Subject to $x \ge 0$, minimise $\|Ax - b\|^2$ over $x$.",
    "over an orthant": r"Minimise $\|Ax - b\|^2$ over $x \in \mathbb{R}_+^n$.",
    "in a set of values": r"$$\min_x \{ \|Ax - b\|^2 : x \ge 0 \}$$",
    "with a defined residual": display(r"\min_x \|r\|^2", r"x \ge 0") + " where $r = Ax - b$.",
}
DEFINITENESS = {
    r"Let $P \in \mathbb{R}^{n \times n}$ be symmetric positive semi-definite.": "semi",
    "Let $Q$ be positive definite and $P$ positive semidefinite.": "semi",
    "Let $P$ be positive definite and $Q$ positive semidefinite.": "positive",
    "Let $P$ be symmetric.": "",
    r"Let $P \succeq 0$ and $P \in \mathbb{S}^n$.": "semi",
}


@pytest.mark.parametrize("case", REFUSED)
def test_refusal(case):
    text, cause = REFUSED[case]
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize("case", NONNEGATIVE)
def test_a_constraint_is_found_wherever_it_stands(case):
    assert values_at(read(NONNEGATIVE[case]), x=[1, 2], A=[[1, 1], [0, 3]], b=[1, 2]) == (20, [[-1, -2]])


@pytest.mark.parametrize("words", DEFINITENESS)
def test_a_matrix_is_as_definite_as_stated(words):
    matrix = read(f"{words} {QUADRATIC}").symbols["P"]
    assert (matrix.symmetric, matrix.definite) == (True, DEFINITENESS[words])


def test_a_norm_whose_dual_is_named_is_not_taken_for_the_euclidean_one():
    assert read(display(r"\min_x \|x\|", "Ax = b") + r" Its dual norm is $\|z\|_*$.").objective.has(Norm)
    assert values_at(read(display(r"\min_x \|x\|")), x=[3, 4]) == (5, [])


def test_a_semidefinite_constraint_is_no_bound_on_the_entries():
    (constraint,) = read(display(r"\min_Z \|Z - P\|_F^2", r"Z \succeq 0")).constraints
    assert isinstance(constraint.relation, Within)


def test_a_right_hand_side_is_no_intercept():
    assert variables(read(display(r"\min_w \|Aw - b\|^2", r"w_j \ge 0"))) == "w"


@pytest.mark.parametrize(
    ("margins", "where"), [(r"Y(Xw + b)", r" where $Y = \operatorname{diag}(y)$."), (r"y \odot (Xw + b)", "")]
)
def test_labels_in_matrix_form(margins, where):
    problem = read(display(r"\min_{w,b} w^T w", margins + r" \ge 1") + where)
    assert values_at(problem, w=[1, 2], b=1, X=[[1, 0], [0, 1]], y=[1, -1]) == (5, [[-1, 4]])


@pytest.mark.parametrize(
    "text", [r"$$\min_{x \in \mathcal{D}} \|x\|^2$$", r"Let $x \in \mathbb{R}^m$. " + display(NEAREST)]
)
def test_the_checker_still_reads_sloppy_notes(text):
    notes = Notes(from_text(text))
    assert shapes(read_primal(notes, notes.sketches[0]).problem)["x"] == "n"


@pytest.mark.parametrize("item", [r"$L = x^2 + \lambda (1 - x)$", r"$\partial_x$: $2x = \lambda$"])
def test_the_next_item_of_a_list_is_no_constraint(item):
    notes = Notes(from_text(r"- $\min_x x^2$ s.t. $x \ge 1$" + f"\n- {item}\n"))
    assert len(notes.sketches[0].constraints) == 1
