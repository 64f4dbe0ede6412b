import json
from pathlib import Path

import pytest

from derive.cli import main
from derive.commands import derive
from derive.report.derivation import DATA_SECTIONS, THEORY_SECTIONS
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
        (["hard-margin", "--sections", "duel"], "no section 'duel'; choose from primal, standard_form,"),
        (["hard-margin", "--sections", "worked"], "no section worked; choose from primal, strong_duality,"),
        (["hard-margin", "--sections", "solution"], "give a data file"),
        (["hard-margin", "--multipliers", "u,v"], "the problem has 1"),
        (["soft-margin", "--multipliers", "u,u"], "both be called u"),
        (["soft-margin", "--multipliers", "C"], "the problem uses that symbol"),
        (["soft-margin", "--multipliers", "i"], "the problem uses that symbol"),
        (["soft-margin", "--multipliers", r"\input{a}"], "cannot name a multiplier"),
        (["soft-margin", "--at", "top"], "not a line"),
    ],
)
def test_an_unusable_call_gets_one_line(points, capsys, arguments, cause):
    assert main(["derive", *arguments]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert json.loads(Path(points).read_text()) == examples.FIVE_POINTS


def derived(capsys, *arguments):
    assert main(["derive", *arguments, "--format", "json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_sections_come_in_the_order_of_the_report_and_only_those_asked_for(points, capsys):
    report = derived(capsys, "hard-margin", points, "--sections", "solution, dual", "--sections", "primal")
    assert list(report["sections"]) == ["primal", "dual", "solution"]
    assert "verification" not in report


def test_every_section_can_be_chosen(points, capsys):
    Path("p.md").write_text(r"$$\max_x -x^2 \quad \text{s.t.} \quad x \ge 1$$")
    written = {*derived(capsys, "p.md")["sections"], *derived(capsys, "hard-margin", points)["sections"]}
    assert written == {*THEORY_SECTIONS, *DATA_SECTIONS}


def test_a_section_with_nothing_to_say_and_unused_data_are_remarked(points, capsys):
    assert main(["derive", "hard-margin", points, "--sections", "dual,worked"]) == 0
    unused, empty = capsys.readouterr().err.splitlines()
    assert "the data are not used" in unused
    assert empty.endswith("has no section worked")


@pytest.mark.parametrize(("spelling", "latex"), [("λ", r"\lambda_i"), (r"\lambda^*", r"\lambda_i^*"), ("u", "u_i")])
def test_multipliers_take_their_names_in_order_and_the_rest_keep_theirs(capsys, spelling, latex):
    report = derived(capsys, "soft-margin", "--multipliers", spelling, "--sections", "lagrangian")
    formula = report["sections"]["lagrangian"]["blocks"][-1]["latex"]
    assert f"{latex} (y_i" in formula
    assert r"\alpha_i \xi_i" in formula


def test_the_solution_and_the_property_runs_use_the_new_names(points, capsys):
    report = derived(capsys, "hinge", points, "--set", "lambda=1", "--multipliers", "xi,u")
    assert list(report["solution"]["multipliers"]) == ["xi", "u"]
    assert "zeta" in report["solution"]["variables"]  # the slack gives way


SHEET = r"""# Sheet

## First

$$\min_x x^2 \quad \text{s.t.} \quad x \ge 1$$

## Second

$$
\begin{aligned} \min_y \quad & y^2 \\
\text{s.t.} \quad & y \ge 3 \end{aligned}
$$
"""


@pytest.mark.parametrize(("line", "title"), [(5, "First"), (9, "Second"), (10, "Second"), (11, "Second")])
def test_any_line_of_a_problem_chooses_it(points, capsys, line, title):
    Path("sheet.md").write_text(SHEET)
    assert derived(capsys, "sheet.md", "--at", str(line), "--sections", "primal")["title"] == title


def test_solve_and_verify_choose_by_line_too(points, capsys):
    Path("sheet.md").write_text(SHEET)
    assert main(["solve", "sheet.md", "--at", "10", "--format", "json"]) == 0
    assert json.loads(capsys.readouterr().out)["primal_value"] == pytest.approx(9)
    assert main(["verify", "sheet.md", "--at", "7"]) == 2
    assert capsys.readouterr().err.endswith("no problem at line 7; choose from 5 (min x²), 10 (min y²)\n")


def test_in_a_notebook_a_line_may_need_its_cell(points, capsys):
    cells = [
        {"cell_type": "markdown", "source": "## " + text} for text in SHEET.replace("$$\n\\", "$$\\").split("## ")[1:]
    ]
    Path("sheet.ipynb").write_text(json.dumps({"cells": cells}))
    assert derived(capsys, "sheet.ipynb", "--at", "2:3", "--sections", "primal")["title"] == "Second"
    assert main(["derive", "sheet.ipynb", "--at", "3"]) == 2
    assert "choose from 1:3 (min x²), 2:3 (min y²)" in capsys.readouterr().err
