import json
from pathlib import Path

import pytest

from derive.cli import main
from derive.commands import derive
from tests.reports import examples


@pytest.fixture
def points(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(derive, "_EXAMPLES", 2)
    Path("points.json").write_text(json.dumps(examples.FIVE_POINTS))
    return "points.json"


def test_json_with_data_has_the_solution_and_the_property_runs(points, capsys):
    assert main(["derive", "hard-margin", points, "--format", "json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["solution"]["exact"]["variables"]["b"] == "-7/5"
    assert list(report["sections"])[-2:] == ["solution", "properties"]


@pytest.mark.parametrize(("name", "picture"), [("my report.md", "my-report-fit.svg"), ("a.tex", "a-gap.pdf")])
def test_plots_are_written_beside_the_report(points, name, picture):
    assert main(["derive", "hard-margin", points, "-o", f"out/{name}"]) == 0
    assert picture in Path("out", name).read_text(encoding="utf-8")
    assert Path("out", picture).stat().st_size > 1000


def test_markdown_on_standard_output_says_that_it_has_no_plots(points, capsys):
    assert main(["derive", "hard-margin", points, "--format", "markdown"]) == 0
    out, err = capsys.readouterr()
    assert "![" not in out
    assert "-o FILE" in err


def test_no_optimum_is_status_1(points, capsys):
    Path(points).write_text(json.dumps(examples.OVERLAPPING))
    assert main(["derive", "hard-margin", points]) == 1
    assert "infeasible" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["hard-margin", "points.json", "-o", "points.json"], "overwrite"),
        (["hard-margin", "--kernel", "rbf"], "DATA"),
        (["lasso", "points.json", "--kernel", "rbf"], "no kernel form"),
        (["missing.md"], "missing.md"),
    ],
)
def test_an_unusable_call_gets_one_line(points, capsys, arguments, cause):
    assert main(["derive", *arguments]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert json.loads(Path(points).read_text()) == examples.FIVE_POINTS
