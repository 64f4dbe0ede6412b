"""What one passage says stays in it."""

from tests.check.notes import SCALAR_L, alarms, doubts, findings, notes, problem, said

PLAN = problem(r"\max 5x_1 + 4x_2", r"2x_1 + x_2 \le 8", r"x_1 + 3x_2 \le 9", r"x \ge 0")
PRICES = "The dual is " + problem(r"\min 8y_1 + 9y_2", r"2y_1 + y_2 \ge 5", r"y_1 + 3y_2 \ge 4", r"y \ge 0")


def test_a_point_of_an_earlier_exercise_does_not_stand_for_the_multipliers():
    text = notes("Let $y = (1, 1)$.", PLAN, PRICES)
    assert alarms(text) == []
    assert doubts(text) == []


def test_a_list_of_numbers_lapses():
    filler = " ".join(f"Let $c_{{{k}}} > 0$." for k in range(70))
    claim = r"Then $$v^T v = 5$$"
    assert said("Let $v = (1, 2)$.", claim) == "proved identity"
    assert said(notes("Let $v = (1, 2)$.", filler), claim).startswith("unchecked")


def test_an_answer_under_another_heading_is_only_doubted():
    answer = "The optimum is $(x_1, x_2) = (1, 3)$."
    assert said(PLAN, answer) == "wrong false-claim"
    assert said(notes(PLAN, "# Solutions"), answer) == "unchecked doubtful"


def test_an_earlier_problem_does_not_excuse_a_lagrangian():
    second = problem(r"\min_x x^2", r"x \ge 2")
    lagrangian = r"The Lagrangian is $$L(x, \lambda) = x^2 + \lambda (1 - x)$$"
    assert said(notes(SCALAR_L, second), lagrangian) == "unchecked doubtful"


def test_a_quoted_mistake_is_not_accused():
    quoted = r"A common mistake is to write $$\nabla_x L = 2x + \lambda$$"
    assert alarms(notes(SCALAR_L, quoted)) == []


def test_a_comment_may_relate_two_symbols():
    text = notes(r"Then $$a^2 - b^2 = a - b$$")
    assert [f.verdict for f in findings(text, assume=("a + b = 1",)) if f.code != "mention"] == ["proved"]
    assert "proved" not in [f.verdict for f in findings(text)]


def test_the_lengths_of_two_vectors_are_held_apart():
    before = r"Let $u \in \mathbb{R}^3$ and $v \in \mathbb{R}^2$."
    assert "proved" not in said(before, r"Then $$u^T v = v^T u$$")
