import json
from fractions import Fraction

import numpy as np
import pytest

from derive.cli import main
from derive.report.solution_records import fraction_text


@pytest.fixture
def solve(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "five.csv").write_text("a,b,kept\n1,3,yes\n3,3,yes\n4,4,yes\n2,1,no\n5,2,no\n")
    (tmp_path / "new.csv").write_text("b,a\n4,1\n2,3\n")
    (tmp_path / "xor.csv").write_text("0,0,1\n1,1,1\n0,1,0\n1,0,0\n")
    (tmp_path / "one.csv").write_text("1,1\n2,1\n")

    def run(words):
        status = main(["solve", *words.split()])
        out, err = capsys.readouterr()
        return status, json.loads(out) if "json" in words and out else out or err

    return run


def test_text(solve):
    status, text = solve("hard-margin five.csv")
    assert status == 0
    for line in ("no is -1, yes is +1", "w = (-0.4, 1.2)", "b = -1.4", "alpha = (0, 0.8, 0, 0.4, 0.4)", "0.7906"):
        assert line in text


def test_json_with_fractions_and_predictions(solve):
    status, answer = solve("hard-margin five.csv --exact --predict new.csv --format json")
    assert (status, answer["schema"], answer["status"], answer["witness"]) == (0, 1, "optimal", None)
    assert answer["exact"]["variables"] == {"w": ["-2/5", "6/5"], "b": "-7/5"}
    assert answer["support_vectors"] == [2, 4, 5]
    assert answer["prediction"]["decision"] == pytest.approx([3, -0.2])
    assert answer["prediction"]["soft"] == pytest.approx([1, -0.2])
    assert (answer["prediction"]["hard"], answer["prediction"]["labels"]) == ([1, -1], ["yes", "no"])


def test_the_output_says_which_column_held_the_labels(solve, tmp_path):
    (tmp_path / "noted.csv").write_text("a,b,y,Note\n0,0,-1,seen\n0,2,1,seen\n")
    assert "Label column: 3 (y)" in solve("hard-margin noted.csv")[1]
    _, answer = solve("hard-margin noted.csv --format json")
    assert (answer["variables"]["w"], answer["label_column"]) == ([0, 1], {"number": 3, "name": "y"})
    assert answer["notices"] == ["column 4 is skipped, since it holds text"]


def test_entries_that_the_problem_does_not_use_may_hold_anything(solve, tmp_path):
    data = {"x": [[0], [2]], "y": [-1, 1], "title": "toy", "made": {"by": None}}
    (tmp_path / "named.json").write_text(json.dumps(data))
    np.savez(tmp_path / "named.npz", **data)
    for name in ("named.json", "named.npz"):
        assert solve(f"hard-margin {name} --format json")[1]["variables"] == {"w": [1], "b": -1}


def test_no_optimum_exits_1_with_a_witness(solve):
    status, answer = solve("hard-margin xor.csv --format json")
    assert (status, answer["status"], answer["witness"]["point"]) == (1, "infeasible", ["1/2", "1/2"])
    assert "Direction" in solve("svdd five.csv --set C=0.1")[1]


def test_a_polynomial_kernel_in_fractions(solve):
    kernel = "--kernel poly --set degree=2 --set coef0=1 --set gamma=1"
    _, answer = solve(f"hard-margin xor.csv {kernel} --exact --predict xor.csv --format json")
    assert answer["exact"]["multipliers"]["alpha"] == ["10/3", "2", "8/3", "8/3"]
    assert answer["prediction"]["decision"] == pytest.approx([1, 1, -1, -1])


def test_a_name_that_problem_and_kernel_share(solve):
    _, answer = solve("least-squares-svm five.csv --kernel rbf --set gamma=3 --set kernel.gamma=0.1 --format json")
    assert answer["kernel"] == {"name": "rbf", "parameters": {"gamma": 0.1}}
    assert abs(answer["multipliers"]["alpha"][0] / answer["variables"]["e"][0]) == pytest.approx(3)


def test_regression_predicts_values_only(solve):
    _, answer = solve("ridge xor.csv --set lambda=1 --predict new.csv --format json")
    assert answer["prediction"] == {"decision": [1.25, 1.25], "hard": None, "soft": None, "labels": None}


def test_an_endless_interval(solve):
    assert solve("hard-margin one.csv --format json")[1]["intervals"] == {"b": [1, None]}
    assert "every value in [1, ∞) is optimal" in solve("hard-margin one.csv")[1]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (r"soft-margin five.csv --set C=1 --kernel \tanh(x^Tz+1)", "Mercer"),
        ("soft-margin five.csv --set C=1 --kernel rbf --set gama=1", "'gama'"),
        ("lasso xor.csv --set lambda=1 --kernel rbf", "no kernel form"),
        ("linear-program five.csv --predict new.csv", "nothing to predict"),
        ("hard-margin one.csv --predict five.csv", "the model takes 1"),
    ],
)
def test_unusable_calls_exit_2_with_one_line(solve, words, message):
    status, error = solve(words)
    assert status == 2 and message in error and error.count("\n") == 1


def test_a_fraction_longer_than_python_prints():
    assert fraction_text(Fraction(1, 10**5000)) == "1/1" + "0" * 5000
