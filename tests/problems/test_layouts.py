"""One problem, however it is laid out in displays and prose."""

import pytest

from tests.problems.problems import MARGIN, SAMPLES, display, read, values_at, variables

NORM = r"\frac12 \|w\|^2"
POINT = {"w": [1, 3], "b": 2, "x": [[1, 0], [0, 2], [1, 1]], "y": [1, -1, 1]}
HARD_MARGIN = {
    "one display": display(rf"\min_{{w,b}} {NORM}", MARGIN),
    "aligned": rf"$$\begin{{aligned}} \min_{{w,b}} & {NORM} \\ \text{{subject to}} & {MARGIN} \end{{aligned}}$$",
    "a brace and no keyword": rf"$$\begin{{cases}} {NORM} \to \min_{{w,b}} \\ {MARGIN} \end{{cases}}$$",
    "the word minimize": rf"$$\underset{{w,b}}{{\text{{minimize}}}} \; {NORM} \quad \text{{such that}} \; {MARGIN}$$",
    "arg min": display(rf"(w^*, b^*) = \arg\min_{{w,b}} {NORM}", MARGIN),
    "a named value": display(rf"p^* = \min_{{w,b}} {NORM}", MARGIN),
    "a named objective": display(rf"\min_{{w,b}} J(w) = {NORM}", MARGIN),
    "two displays": rf"$$\min_{{w,b}} {NORM}$$ subject to $${MARGIN}$$",
    "the next sentence": rf"Solve $$\min_{{w,b}} {NORM}.$$ The constraints are ${MARGIN}$.",
    "under the min": rf"$$\min_{{w, b, {MARGIN}}} {NORM}$$",
    "prose": rf"We minimise ${NORM}$ over $w$ and $b$ subject to ${MARGIN}$.",
    "is minimal": rf"Find $w \in \mathbb{{R}}^d$ and $b \in \mathbb{{R}}$ such that ${NORM}$ is minimal "
    rf"and for all $i$ we have ${MARGIN}$.",
    "German": rf"Wir minimieren ${NORM}$ unter der Nebenbedingung ${MARGIN}$.",
    "Chinese": rf"最小化 ${NORM}$，满足 ${MARGIN}$。",
    "no list under the min": display(rf"\min {NORM}", MARGIN),
    "a stale list": display(rf"\min_{{w,\gamma}} {NORM}", MARGIN),
    "a named constraint": display(rf"\min_{{w,b}} {NORM}", r"g_i(w) = 1 - y_i (w^T x_i + b) \le 0"),
    "a declaration among the constraints": display(rf"\min_{{w,b}} {NORM}", MARGIN, r"w \in \mathbb{R}^d"),
    "a strict inequality": display(rf"\min_{{w,b}} {NORM}", "y_i (w^T x_i + b) > 1"),
    "a defined model": display(rf"\min_{{w,b}} {NORM}", r"y_i f(x_i) \ge 1") + " where $f(x) = w^T x + b$.",
    "a model never defined": display(rf"\min_{{w,b}} {NORM}", r"y_i f(x_i) \ge 1"),
    "a feature map": display(rf"\min_{{w,b}} {NORM}", r"y_i (w^T \phi(x_i) + b) \ge 1"),
    "a lost index": display(rf"\min_{{w,b}} {NORM}", r"y_i (w^T x + b) \ge 1"),
    "raised indices": display(r"\min_{w,b} \frac12 w \cdot w", r"y^{(j)} (\langle w, x^{(j)} \rangle + b) \ge 1"),
    "components": display(r"\min_{w,b} \frac12 \sum_{k=1}^d w_k^2", r"y_i (\sum_{k=1}^d w_k x_{ik} + b) \ge 1"),
    "a Lagrangian follows": display(rf"\min_{{w,b}} {NORM}", MARGIN) + r" $$L(w, b, a) = w^T w - \sum_i a_i$$",
    "indices as powers": display(rf"\min_{{w,b}} {NORM}", r"y^i (w^T x^i + b) \ge 1"),
    "bold, with no transpose": display(
        r"\min_{\mathbf{w},b} \frac12 \mathbf{w}^2", r"y_i (\mathbf{w} \mathbf{x}_i + b) \ge 1"
    ),
    "where": rf"$$\min_{{w,b}} {NORM}$$ where ${MARGIN}$.",
}


@pytest.mark.parametrize("layout", HARD_MARGIN)
def test_the_hard_margin_in_many_layouts(layout):
    problem = read(SAMPLES + HARD_MARGIN[layout])
    assert (problem.sense, variables(problem)) == ("min", "w b")
    assert values_at(problem, **POINT) == (5, [[-2, 9, -5]])


@pytest.mark.parametrize(
    ("constraint", "expected"),
    [
        (r"1 \le x \le 5", [[-2], [-2]]),
        (r"7 \ge x \ge 2", [[-4], [-1]]),
        (r"x \in [0, 4]", [[-3], [-1]]),
        (r"x \in [1, \infty)", [[-2]]),
        (r"x \in \mathbb{R}_+", [[-3]]),
    ],
)
def test_bounds(constraint, expected):
    assert values_at(read(display(r"\min_x x^2", constraint)), x=3) == (9, expected)


def test_one_bound_for_two_variables():
    assert values_at(read(display(r"\min_{u,v} u + v", r"u, v \ge 1")), u=3, v=5) == (8, [[-2], [-4]])


@pytest.mark.parametrize(
    ("objective", "value"),
    [
        (r"\|x\|_1", 7),
        (r"\|x\|_2", 5),
        (r"\|x\|_\infty", 4),
        (r"\mathbf{1}^T x", -1),
        (r"e^T x", -1),
        (r"(1, \dots, 1) \cdot x", -1),
        (r"x^T I x", 25),
        (r"\operatorname{tr}(x x^T)", 25),
        (r"\sum_i (x + c)_i", 2),
        (r"\sum_{1 \le i \le n} x_i", -1),
        (r"\sum_i \begin{cases} x_i & x_i > 0 \\ c_i & \text{otherwise} \end{cases}", 5),
        (r"x^T \operatorname{diag}(c) x", 41),
        (r"\sum_i \max(0, x_i)", 3),
        (r"\sum_i \min(0, x_i)", -4),
        (r"\sum_i |x_i - c_i|", 8),
        (r"\max_i c_i x_i", 3),
        (r"\sum_i x_i^2 + c_i", 28),
        (r"\sum_i x_i^2 + 1", 26),
        (r"\sum_{i,j} c_i x_j", -3),
        (r"\frac1n \sum_{i=1}^n 2 x_i", -1),
    ],
)
def test_objectives(objective, value):
    problem = read(rf"Take $x, c \in \mathbb{{R}}^n$. $$\min_x {objective}$$")
    assert values_at(problem, x=[3, -4], c=[1, 2]) == (value, [])


def test_a_logarithm_to_base_two():
    problem = read(display(r"\max_p \sum_k \log_2(1 + p_k)", r"\sum_k p_k \le 4"))
    assert problem.sense == "max"
    assert values_at(problem, p=[1, 0])[0] == 1


def test_bounds_under_the_min_come_last():
    problem = read(SAMPLES + display(rf"\min_{{w, b, \xi \ge 0}} {NORM} + \sum_i \xi_i", MARGIN + r" - \xi_i"))
    assert values_at(problem, xi=[1, 2, 3], **POINT) == (11, [[-3, 7, -8], [-1, -2, -3]])


def test_the_first_problem_with_constraints_is_read_unless_another_is_marked():
    free, first, second = r"$$\min_t t^2$$", display(r"\min_u u^2", r"u \ge 1"), display(r"\min_v v^2", r"v \ge 1")
    assert variables(read(f"{free}\n\nOr else {first}\n\nOr else {second}")) == "u"
    assert variables(read(f"{first}\n\n<!-- dualcheck: primal -->\n{second}")) == "v"


def test_the_first_heading_is_the_title():
    assert read("# A bowl\n\n" + display(r"\min_x x^2", r"x \ge 1")).title == "A bowl"


def test_ub_is_one_symbol():
    assert values_at(read(display(r"\min_x x^2", r"x \le ub")), x=3, ub=5) == (9, [[-2]])
