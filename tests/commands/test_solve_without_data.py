import json

from derive.cli import main


def solved(capsys, *arguments):
    assert main(["solve", *map(str, arguments), "--format", "json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_a_problem_in_plain_numbers_needs_no_data(tmp_path, capsys):
    path = tmp_path / "circle.md"
    path.write_text(r"$$\min x^2 + y^2 \text{ s.t. } x + y \ge 1$$")
    assert solved(capsys, path)["variables"] == {"x": 0.5, "y": 0.5}


def test_data_may_follow_the_flags(tmp_path, capsys):
    path = tmp_path / "points.csv"
    path.write_text("x,y\n1,1\n-1,-1\n")
    assert solved(capsys, "soft-margin", "--set", "C=1", path)["variables"]["w"] == [1]


def test_missing_data_is_named(capsys):
    assert main(["solve", "hard-margin"]) == 2
    assert "the data have no" in capsys.readouterr().err
