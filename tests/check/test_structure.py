"""Several problems in one file, other languages, and mathematics that is not about duality."""

import pytest

from tests.check.notes import (
    ABSTRACT_L,
    BALANCE,
    BOX,
    HARD,
    HARD_L,
    HARD_STATIONARY,
    MARGINS,
    NORM,
    OBJECTIVE,
    SCALAR,
    SCALAR_L,
    SIGN,
    SOFT_LAGRANGIAN,
    SOFT_PROBLEM,
    SOFT_STATIONARY,
    STATIONARITY,
    alarms,
    doubts,
    dual,
    findings,
    findings_on,
    last_line,
    notes,
    only,
    problem,
    said,
)

MAX = rf"\max_\alpha {OBJECTIVE}"
RIGHT_DUAL = "proved dual-constraint, proved dual-function"
BOTH = notes(HARD_STATIONARY, "# Slack", "Fix $C > 0$.", SOFT_PROBLEM, SOFT_LAGRANGIAN, STATIONARITY)


def test_each_problem_judges_its_own_formulas():
    text = notes(
        HARD_STATIONARY, dual(MAX, SIGN, BALANCE), "# Slack", SOFT_PROBLEM, SOFT_LAGRANGIAN, dual(MAX, BOX, BALANCE)
    )
    assert {finding.verdict for finding in findings(text)} == {"given", "proved"}


def test_an_earlier_problem_does_not_excuse_a_slip_in_the_current_one():
    assert said(BOTH, r"At the optimum $$\alpha_i (y_i (w^T x_i + b) - 1) = 0$$") == "wrong false-claim"


def test_an_earlier_dual_repeated_under_the_current_problem_is_wrong_unless_it_is_recalled():
    before = notes(HARD_STATIONARY, dual(MAX, SIGN, BALANCE), "# Slack", SOFT_PROBLEM, SOFT_LAGRANGIAN)
    assert "wrong missing-constraint" in said(before, dual(MAX, SIGN, BALANCE))
    assert said(before, "Compare the hard margin. " + dual(MAX, SIGN, BALANCE)) == f"{RIGHT_DUAL}, unchecked doubtful"


def test_words_can_recall_the_earlier_problem():
    assert said(BOTH, r"With a hard margin we had $$\|w\|^2 = \sum_i \alpha_i$$") == "proved optimum"


def test_the_nearest_primal_need_not_be_the_one_meant():
    lagrangian = rf"The Lagrangian is $$L(w, b, \alpha) = {NORM} - {MARGINS}$$"
    finding = only("unchecked", notes(HARD, "With slack it would be " + SOFT_PROBLEM), lagrangian)
    assert finding.message.endswith(f"it may belong to the problem on line {last_line(HARD)}")


def test_general_theory_may_stand_between_concrete_formulas():
    assert said(notes(HARD_L, "# Theory", ABSTRACT_L, "# Back to the margin"), STATIONARITY) == "proved stationarity"


def test_a_restated_problem_keeps_its_multipliers():
    before = notes(SCALAR_L, "Recall the problem " + SCALAR)
    assert said(before, r"Stationarity gives $$x = \lambda / 2$$") == "proved stationarity"


def test_a_maximum_restated_as_a_minimum_is_a_problem():
    before = problem(r"\max_x -x^2", r"x \ge 1")
    again = "For the Lagrangian we restate it: " + problem(r"\min_{x,t} t^2 + 0", "t = x", r"x \ge 1")
    lagrangian = r"The Lagrangian is $$L(x, t, \lambda, \nu) = t^2 + \nu (t - x) + \lambda (1 - x)$$"
    assert said(before, again, lagrangian) == "given primal"
    assert said(before, again) == "unchecked no-problem"


def test_a_problem_that_cannot_be_read_keeps_the_one_before_from_judging_its_formulas():
    unread = problem(r"\min_x \prod_i x_i", r"x_i \ge 2")
    assert said(notes(SCALAR_L, unread), r"Hence $$x = 3 \lambda$$") == "unchecked no-problem"


LANGUAGES = {
    "Russian": ("Решаем задачу", "при условии", "Функция Лагранжа:", "Отсюда", "Двойственная задача:"),
    "Chinese": ("考虑问题", "满足", "拉格朗日函数为", "于是", "对偶问题为"),
    "Korean": ("다음 문제를 풉니다", "제약 조건", "라그랑주 함수는", "따라서", "쌍대 문제는"),
    "Finnish, which has no cue words": ("Ratkaistaan", "", "Muodostetaan", "Tästä saadaan", "Lopuksi"),
}


@pytest.mark.parametrize("language", LANGUAGES)
def test_notes_in_another_language(language):
    solve, subject, lagrangian, hence, finally_ = LANGUAGES[language]
    paragraphs = (
        rf"{solve} $$\min_x x^2$$ {subject} $$x \ge 1$$",
        rf"{lagrangian} $$L(x, \lambda) = x^2 + \lambda (1 - x)$$",
        rf"{hence} $$x = \lambda$$",
        rf"{finally_} $$\max_\lambda \lambda - \lambda^2 / 4$$ {subject} $$\lambda \ge 0$$",
    )
    found = [said(notes(*paragraphs[:k]), paragraph) for k, paragraph in enumerate(paragraphs)]
    assert found == ["given primal", "proved lagrangian", "wrong false-claim", RIGHT_DUAL]


def test_a_condition_in_a_language_that_is_not_read_still_counts():
    paragraph = r"$0 < \alpha_k < C$ 인 점을 고르면 $$b = y_k - w^T x_k$$"
    assert said(SOFT_STATIONARY, paragraph) == "proved optimum"


UNRELATED = notes(
    "# Other things",
    r"Bayes' rule is $$P(A \mid B) = \frac{P(B \mid A) P(A)}{P(B)}$$",
    r"A descent step is $$w \leftarrow w - \alpha \nabla f(w)$$",
    r"The mean is $$\mu = \frac1n \sum_{i=1}^n x_i$$",
    r"Eigenvectors obey $$A v = \lambda v$$",
    r"Expand: $$(a + b)^2 = a^2 + 2ab + b^2$$",
    r"A pendulum has the Lagrangian $$L = \frac12 m v^2 - m g h$$",
    r"Least squares solves $$\min_\theta \|X \theta - t\|^2$$",
    r"Also $$\int_0^1 x \, dx = \frac12$$",
)


@pytest.mark.parametrize("before", ["", HARD_STATIONARY], ids=["alone", "after a derivation"])
def test_unrelated_mathematics_raises_no_alarm_and_is_not_dropped(before):
    assert alarms(notes(before, UNRELATED)) == []
    assert len({finding.place.line for finding in findings_on(before, UNRELATED)}) == 8


def test_an_open_bracket_needs_no_problem_to_be_wrong():
    assert said("", "$$f(x) = (x + 1$$") == "wrong unbalanced-brackets"


def test_double_dollars_within_a_line_are_checked_too():
    assert alarms(SCALAR_L + "\n\n" + r"Hence $$x = \lambda$$ as promised.") == [
        (last_line(SCALAR_L) + 2, "false-claim")
    ]


def test_a_file_with_no_formula_has_no_findings():
    assert findings("Words, and nothing else.") == ()


def test_a_finding_is_placed_at_its_own_source():
    lines = SOFT_STATIONARY.splitlines()
    places = [(finding.place, finding.source) for finding in findings(SOFT_STATIONARY)]
    assert [lines[p.line - 1][p.column - 1 : p.end_column - 1] for p, _ in places] == [source for _, source in places]
    assert [(p.line, p.column) for p, _ in places] == sorted((p.line, p.column) for p, _ in places)


def test_a_lagrangian_far_from_the_problem_is_doubted_with_all_that_follows_from_it():
    text = notes(
        problem(r"\min_x x^2 + 3 x^4", r"x \ge 5"),
        r"$$L(x, \lambda) = x^2 + \lambda (7 - x)$$",
        r"$$\nabla_x L = 2 x - \lambda$$",
        r"So $$\lambda = 2 x$$",
    )
    assert [doubt.follows_from and doubt.follows_from.line for doubt in doubts(text)] == [None, 3, 3]
    assert alarms(text) == []


def test_a_multiplier_may_have_the_letter_of_a_size():
    primal = problem(r"\min_x \sum_{i=1}^n x_i^2", r"x_i \ge 1")
    text = notes(r"Let $j = 1, \dots, m$.", primal)
    assert said(text, r"$$L(x, m) = \sum_i x_i^2 + \sum_i m_i (1 - x_i)$$") == "proved lagrangian"


def test_a_constraint_that_the_prose_denies_is_not_accused():
    primal = problem(rf"\min_w {NORM}", r"y_i w^T x_i \ge 1")
    before = notes(primal, rf"$$L = {NORM} - \sum_i \alpha_i (y_i w^T x_i - 1)$$")
    assert said(before, r"There is no constraint $\sum_i \alpha_i y_i = 0$.") == "unchecked doubtful"


def test_m_with_an_index_is_a_multiplier_and_no_count_of_support_vectors():
    primal = problem(rf"\min_{{w,\xi}} {NORM} + C \sum_i \xi_i", r"y_i w^T x_i \ge 1 - \xi_i", r"\xi_i \ge 0")
    stated = rf"$$L = {NORM} + C \sum_i \xi_i + \sum_i a_i (1 - \xi_i - y_i w^T x_i) - \sum_i m_i \xi_i$$"
    assert said(notes(primal, stated), r"So $$a_i = C - m_i$$") == "proved stationarity"
