from dataclasses import replace

from derive import catalogue
from derive.report.plots import Plot
from tests.reports import examples
from tests.reports.regenerate import Page, stale, write

TEXT = "| Slackness. | 12 | passed |\n\nFor example, take y = (1, -1).\n\n| b |\n| --- |\n| 12 |\n"
PAGE = Page("one", "One", "", TEXT, (Plot("gap", "", "", lambda figure: None),))


def test_every_concrete_problem_has_data_for_its_figures():
    unsolved = {
        "abstract",
        "norm-minimisation",
        "partitioning",
    }  # a function or a norm is left open, or it is not convex
    assert set(catalogue.names()) - set(examples.CATALOGUE) == unsolved


def test_changed_edited_and_left_over_files_are_stale(tmp_path):
    assert stale([PAGE], tmp_path) == ["figures/one-gap.svg", "one.md"]
    write([PAGE], tmp_path)
    assert stale([PAGE], tmp_path) == []
    assert stale([replace(PAGE, text="other")], tmp_path) == ["figures/one-gap.svg", "one.md"]

    figure = tmp_path / "figures/one-gap.svg"
    figure.write_bytes(figure.read_bytes().replace(b"#ffffff", b"#000000"))
    (tmp_path / "two.md").write_text("left over")
    assert stale([PAGE], tmp_path) == ["figures/one-gap.svg", "two.md"]
    write([PAGE], tmp_path)
    assert stale([PAGE], tmp_path) == []


def test_numbers_found_by_search_may_differ_but_not_a_verdict(tmp_path):
    page = replace(PAGE, plots=())
    write([page], tmp_path)
    assert stale([replace(page, text=page.text.replace("12", "15"))], tmp_path) == []
    assert stale([replace(page, text=page.text.replace("passed", "failed"))], tmp_path) == ["one.md"]
