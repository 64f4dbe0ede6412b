"""With the real checker: a clean run can be trusted, the reading is shown, and `--fix` does no harm."""

import pytest

from derive.cli import main

PROBLEM = r"""$$\min_{s, t} s^2 + 2 t^2 \quad \text{s.t.} \quad s + t \ge 3$$

The Lagrangian is

$$L(s, t, \lambda) = s^2 + 2 t^2 + \lambda (3 - s - t)$$

"""
PROGRAM = r"""$$\max 2x_1 + 5x_2 \quad \text{s.t.} \quad x_1 + 3x_2 \le 9, \quad 4x_1 + x_2 \le 8, x_1, x_2 \ge 0$$

The dual is

$$\min 9y_1 + 8y_2 \quad \text{s.t.} \quad %s, \quad 3y_1 + y_2 \ge 5, \quad y_1, y_2 \ge 0$$
"""


@pytest.fixture
def check(tmp_path, capsys):
    """Checks the text as a file, and returns the status, the output and what the file then holds."""

    def run(text, *flags):
        path = tmp_path / "notes.md"
        path.write_text(text, encoding="utf-8")
        return main(["check", str(path), *flags]), capsys.readouterr().out, path.read_text(encoding="utf-8")

    return run


@pytest.mark.parametrize(
    "layout",
    ["The solution is\n\n$$%s$$", "So $%s$.", "Answer: $%s$", "$$\\boxed{%s}$$", "- $%s$", "Lopuksi $%s$."],
    ids=["display", "inline", "label", "boxed", "item", "no cue word"],
)
def test_only_the_right_final_answer_passes_a_strict_run(check, layout):
    assert check(PROBLEM + layout % "s^* = 2, t^* = 1, p^* = 6", "--strict")[0] == 0
    assert check(PROBLEM + layout % "s^* = 1, t^* = 2, p^* = 9", "--strict")[0] == 1


@pytest.mark.parametrize("layout", ["$$%s$$", "So $%s$.", "Here $%s$."])
def test_the_default_output_shows_a_wrong_final_answer(check, layout):
    assert "p^* = 9" in check(PROBLEM + layout % "p^* = 9")[1]


def test_a_doubtful_formula_is_shown_fails_only_a_strict_run_and_is_never_rewritten(check):
    text = PROBLEM + r"With squared slacks instead, $s = \lambda$."
    status, out, after = check(text, "--fix")
    assert (status, "[doubtful]" in out, after) == (0, True, text)
    assert check(text, "--strict")[0] == 1


def test_the_problem_and_the_premises_are_shown(check):
    out = check(PROBLEM + r"If $\lambda > 0$, then $s + t = 3$.", "--all")[1]
    assert "the problem on line 1" in out
    assert "assuming: λ > 0" in out


@pytest.mark.parametrize("row", [r"y_1 + 3y_2 \ge 2", r"y_1 + y_2 \ge 2", r"y_1 + 4y_2 \ge 9", r"y_1 + 4y_2 \le 2"])
def test_a_wrong_row_of_a_dual_is_put_right_or_left_alone(check, row):
    _, out, after = check(PROGRAM % row, "--fix")
    assert after == PROGRAM % r"y_1 + 4y_2 \ge 2" or (after == PROGRAM % row and "-constraint]" in out)
