"""What is supposed, quoted, imposed or merely guessed at is not accused, and what is not shown is not proved."""

import pytest

from derive.check import run
from derive.read.load import from_text
from tests.check.notes import (
    BALANCE,
    HARD_L,
    HARD_STATIONARY,
    OBJECTIVE,
    SCALAR_L,
    SIGN,
    STATIONARITY,
    alarms,
    dual,
    findings,
    findings_on,
    notes,
    problem,
    said,
)

FLAT = problem(r"\min_{s, t} s + t", r"s + t \ge 2", r"s \ge 0", r"t \ge 0")
NOT_ASSERTED = {
    "a supposition": (SCALAR_L, r"Suppose, for contradiction, that $$\lambda = 0$$"),
    "what follows from it": (SCALAR_L, r"Assume that $\lambda = 0$. Then $$x = 0$$ which is infeasible."),
    "a quoted mistake": (SCALAR_L, r"Many students write $$x = \lambda$$ This is wrong."),
    "a tempting shortcut": (SCALAR_L, r"It is tempting to conclude $$g(\lambda) = \lambda - \lambda^2$$"),
    "distractors": (
        SCALAR_L,
        "Which of these is the dual function?\n\n"
        "1. $g(\\lambda) = \\lambda - \\lambda^2 / 2$\n"
        "2. $g(\\lambda) = \\lambda - \\lambda^2 / 4$\n"
        "3. $g(\\lambda) = \\lambda + \\lambda^2 / 4$",
    ),
    "a slip to find": (HARD_L, r"Spot the error: $$w = \sum_i \alpha_i x_i$$"),
    "through the origin": (
        HARD_STATIONARY,
        "Let the plane pass through the origin. " + dual(rf"\max_\alpha {OBJECTIVE}", SIGN),
    ),
    "a change of variables": (
        SCALAR_L,
        r"Rescale the multiplier by two. The dual function becomes $$g(\lambda) = 2 \lambda - \lambda^2$$",
    ),
    "an equation to solve": ("", r"We look for the roots of $$t^2 - 5 t + 6 = 0$$"),
    "an equilibrium": ("", r"The market clears where $$a - b p = c + d p$$"),
    "an update": ("", r"Repeat $$t = t - \eta (2 t - 1)$$ until it settles."),
    "a line": ("", r"Consider the line $$3 s + 4 t = 12$$"),
}
GUESSED = {
    "samples as columns": r"The scores are $$s = X^T w$$ and the weights are $$w = X c$$",
    "samples as rows, then as columns": r"Some write $$s = X w$$ and others $$s = w^T X$$",
    "a number added to a vector": r"Let $w \in \mathbb{R}^d$. The layer computes $$h = W w + b$$ and $$z = w + c$$",
    "a letter used afresh": notes(
        r"Let $A \in \mathbb{R}^{m \times n}$ and $x \in \mathbb{R}^n$.", "# Areas", r"A square has $$A = x^2$$"
    ),
    "intervals": r"The ranges are $$t \in (0, 1], \quad s \in [0, 1[$$",
    "an evaluation bar": r"We get $$\left. \frac{d}{dt} t^2 \right|_{t = 1} = 2$$",
    "a bracket across rows": r"$$\begin{aligned} s &= \left( a + b \right. \\ & \left. + c \right) \end{aligned}$$",
    "a numbered item": r"$$1) \quad s = a + b$$",
}
NOT_SHOWN = {
    "a whole number": (
        r"Let $t \in \mathbb{Z}$. " + problem(r"\min_t t^2", r"3 t \ge 1"),
        r"The solution is $$t^* = \frac13$$",
    ),
    "a whole number, in words": (
        problem(r"\min_t t^2", r"3 t \ge 1") + " where $t$ is an integer.",
        r"The solution is $$t^* = \frac13$$",
    ),
    "a multiplier that does not exist": (
        notes(problem(r"\min_t t", r"t^2 \le 0"), r"The Lagrangian is $$L(t, \mu) = t + \mu t^2$$"),
        r"The solution is $$t^* = 1$$",
    ),
    "strong duality with a gap": (
        notes(problem(r"\min_t t^3", r"t \ge 0"), r"The Lagrangian is $$L(t, \mu) = t^3 - \mu t$$"),
        r"Hence $$d^* = p^*$$",
    ),
    "a problem read off the formula itself": ("", r"The Lagrangian is $$L(t, \mu) = t^4 + \mu (7 - t)$$"),
    "the root of a square": (r"Let $t \in \mathbb{R}$.", r"Then $$\sqrt{t^2} = t$$"),
    "an expectation of a square": ("", r"Then $$\mathbb{E}[Z^2] = \mathbb{E}[Z]^2$$"),
    "matrices that commute": (r"Let $P, Q \in \mathbb{R}^{n \times n}$.", r"Then $$P Q = Q P$$"),
    "a matrix said not to be definite": (
        notes(
            "Let $H$ be symmetric and indefinite.",
            problem(r"\min_x \frac12 x^T H x", r"A x = b"),
            r"The Lagrangian is $$L(x, \nu) = \frac12 x^T H x + \nu^T (A x - b)$$",
        ),
        r"The dual function is $$g(\nu) = -\frac12 \nu^T A H^{-1} A^T \nu - b^T \nu$$",
    ),
    "labels said to be zero or one": (
        HARD_L.replace(r"\{-1, 1\}", r"\{0, 1\}"),
        r"Hence $$y_i^2 = 1$$",
    ),
}


def verdicts(before, paragraph):
    return {finding.verdict for finding in findings_on(before, paragraph)}


@pytest.mark.parametrize("case", NOT_ASSERTED)
def test_what_is_not_asserted_is_neither_accused_nor_rewritten(case):
    text = notes(*NOT_ASSERTED[case])
    assert alarms(text) == []
    assert {finding.fix for finding in findings(text)} == {None}


@pytest.mark.parametrize("case", GUESSED)
def test_a_guess_at_shapes_or_brackets_accuses_nobody(case):
    assert alarms(notes(GUESSED[case])) == []


@pytest.mark.parametrize("case", NOT_SHOWN)
def test_what_needs_more_than_the_notes_grant_does_not_hold(case):
    assert not verdicts(*NOT_SHOWN[case]) & {"proved", "tested"}


@pytest.mark.parametrize("point", ["(2, 0)", "(0, 2)", "(1, 1)"])
def test_any_optimum_is_right_where_there_are_several(point):
    assert said(FLAT, f"An optimal solution is $$(s^*, t^*) = {point}$$") == "proved optimum"


def test_a_point_that_is_none_of_several_optima_is_wrong():
    assert said(FLAT, "An optimal solution is $$(s^*, t^*) = (2, 1)$$") == "wrong false-claim"


def test_two_kinds_of_l_may_be_two_symbols():
    loss = r"The loss is $$L = (x - 1)^2$$"
    lagrangian = r"The Lagrangian is $$\mathcal{L}(x, \lambda) = (x - 1)^2 + \lambda (3 - x)$$"
    before = notes(loss, problem(r"\min_x (x - 1)^2", r"x \ge 3"), lagrangian)
    assert said(before, r"$$\frac{\partial L}{\partial x} = 2 (x - 1)$$") == "proved gradient"
    assert said(before, r"$$\frac{\partial \mathcal{L}}{\partial x} = 2 (x - 1) - \lambda$$") == "proved gradient"


EIGHT = "ijklmpqr"
COSTLY = {
    "a sum over eight indices": "$$g(\\alpha) = \\sum_{{{}}} {}$$".format(
        ",".join(EIGHT), " ".join(rf"\alpha_{i} y_{i}" for i in EIGHT)
    ),
    "a high power of a sum": r"Hence $$(\sum_i \alpha_i + b + w^T w + 1)^{40} = b$$",
    "a tower of powers": r"Hence $$b = 9^{9^{9^{9}}}$$",
    "deep brackets": "Hence $$b = " + "(" * 400 + "b" + ")" * 400 + "$$",
    "a Lagrangian with no multiplier": r"The Lagrangian is $$L(w, b) = 0$$",
    "a division by zero": r"Hence $$b = \frac{1}{b - b}$$",
}


@pytest.mark.parametrize("case", COSTLY)
def test_one_formula_never_costs_the_file(case):
    before = notes(HARD_L, COSTLY[case])
    assert findings_on(HARD_L, COSTLY[case], STATIONARITY)
    assert said(before, STATIONARITY) == "proved stationarity"


def test_a_fault_of_the_checker_costs_one_formula_and_is_reported(monkeypatch):
    def judged(explained):
        if explained.outcome.step.statement.math.text == BALANCE:
            raise ZeroDivisionError("planted")
        return sound(explained)

    sound = run.judged
    monkeypatch.setattr(run, "judged", judged)
    report = run.check_document(from_text(notes(HARD_L, f"So $${BALANCE}$$", STATIONARITY)))
    assert [finding.verdict for finding in report.findings[-3:]] == ["unchecked", "proved", "proved"]
    assert report.notices == ("line 9 met a fault in dualcheck: ZeroDivisionError: planted",)
