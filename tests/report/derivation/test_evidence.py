from fractions import Fraction
from xml.etree.ElementTree import fromstring

import numpy as np
import pytest

from derive.catalogue import load_problem
from derive.duality.dualise import dualise
from derive.properties.outcome import Failure, Outcome, Verification
from derive.report.derivation.evidence import properties_section, solution_section, solve_for_report
from derive.report.derivation.numbers import array, number
from derive.report.derivation.outline import Table
from derive.report.plots import Plot
from derive.report.plots.fit import fit_of
from tests.reports import examples


def solved(name, data=None, **options):
    return solve_for_report(dualise(load_problem(name)), data or examples.CATALOGUE[name], **options)


def blocks(result, kind):
    return [block for block in solution_section(result).blocks if isinstance(block, kind)]


def words_in(plot):
    return {element.text for element in fromstring(plot.file("svg")).iter("{http://www.w3.org/2000/svg}text")}


def test_five_points_are_solved_in_fractions():
    samples, rest, _ = blocks(solved("hard-margin", examples.FIVE_POINTS), Table)
    assert [row[-1] for row in samples.rows] == ["0", "4/5", "0", "2/5", "2/5"]
    assert {("$w$", "(-2/5, 6/5)"), ("$b$", "-7/5"), ("Margin", "0.79057")} <= set(rest.rows)


def test_inseparable_points_are_reported_without_a_plot():
    section = solution_section(solved("hard-margin", examples.OVERLAPPING))
    assert "infeasible" in section.blocks[0].text
    assert not any(isinstance(block, Plot) for block in section.blocks)


@pytest.mark.parametrize(("name", "level", "paying"), [("soft-margin", 1, [10, 11]), ("svr", 0.5, [2, 5])])
def test_the_plot_knows_the_margin_and_who_passes_it(name, level, paying):
    fit = fit_of(solved(name))
    assert fit.level == pytest.approx(level)
    assert np.flatnonzero(fit.overshoot).tolist() == paying


def test_a_model_that_is_not_sparse_has_no_rings():
    assert not fit_of(solved("ridge")).support.any()


def test_plots_name_what_they_draw_and_are_the_same_each_time():
    fit, gap = blocks(solved("soft-margin"), Plot)
    assert {"class −1", "class +1", "support vector", "boundary", "margin", "slack"} <= words_in(fit)
    assert {"primal", "dual"} <= words_in(gap)
    assert gap.file("svg") == gap.file("svg")


def test_three_features_leave_only_the_gap_to_plot():
    result = solved("hard-margin", {"x": [[0, 0, 0], [1, 1, 1]], "y": [-1, 1]})
    assert [plot.name for plot in blocks(result, Plot)] == ["gap"]


def test_rounding_errors_do_not_show():
    assert array(np.array([1e-17, -0.0, 0.30000000000000004])) == "(0, 0, 0.3)"
    assert number(0.109375 - 1e-15) == number(0.109375 + 1e-15)
    assert number(Fraction(10**20 + 1, 3 * 10**20)) == "0.33333"


def test_a_failed_property_shows_its_data():
    outcome = Outcome("slackness", "α is tight", 3, Failure("it is off by 1", {"y": [1, -1]}))
    *_, table, failure = properties_section(Verification("", 0, 3, "Small sets.", {}, (outcome,))).blocks
    assert table.rows == (("α is tight.", "3", "failed"),)
    assert "y = (1, -1)" in failure.text
