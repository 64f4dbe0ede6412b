import json
import subprocess
import sys

from derive.cli import main


def test_the_text_says_what_was_tried(capsys):
    assert main(["verify", "linear-program", "--examples", "4", "--seed", "7"]) == 0
    printed = capsys.readouterr().out
    assert printed.startswith("Linear program (seed 7)\n")
    assert "Instances: 4 (" in printed and "strong-duality" in printed


def test_a_users_file_as_json(tmp_path, capsys):
    notes = tmp_path / "mine.md"
    notes.write_text(r"Let $v \in \mathbb{R}^n$, $r > 0$. $$\min_u \|u - v\|^2 \text{ s.t. } \sum_i u_i \le r$$")
    assert main(["verify", str(notes), "--examples", "5", "--set", "r=2", "--format", "json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["passed"], found["examples"], found["statuses"]) == (True, 5, {"optimal": 5})
    assert {(row["verdict"], row["failure"]) for row in found["properties"]} == {("passed", None)}


def test_a_failure_shows_its_data_and_seed(capsys):
    assert main(["verify", "hard-margin", "--kernel", r"\tanh(x^T z)", "--seed", "5"]) == 1
    printed = capsys.readouterr().out
    assert "FAILED" in printed and '"gram"' in printed and "--seed 5" in printed


def test_the_feature_map_is_shown(capsys):
    assert main(["verify", "ridge", "--examples", "2", "--kernel", "poly", "--set", "degree=2"]) == 0
    assert "has C(3, 2) = 3 features" in capsys.readouterr().out


def test_a_kernel_that_cannot_apply_is_refused(capsys):
    assert main(["verify", "lasso", "--kernel", "rbf"]) == 2
    assert "single coordinates of X" in capsys.readouterr().err


def test_a_run_leaves_no_files(tmp_path):
    command = [sys.executable, "-m", "derive", "verify", "least-norm", "--examples", "3"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert not list(tmp_path.iterdir())
