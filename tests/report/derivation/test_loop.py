"""The checker, reading our own reports as it would anyone's notes, finds no fault, and proves nearly all."""

import pytest

from derive import catalogue
from derive.check.run import check_document
from derive.duality.dualise import dualise
from derive.read.load import from_text, load
from derive.report.derivation import render
from tests.reports.regenerate import FOLDER

# One of each kind runs every time, and the rest with `pytest -m thorough`.
ALWAYS = {"abstract", "quadratic-program", "soft-margin"}
NAMES = [pytest.param(name, marks=() if name in ALWAYS else pytest.mark.thorough) for name in catalogue.names()]
# In each of these, one right formula may stay unproved: a multiplier that is declared before its Lagrangian, an
# identity of logarithms, or the domain of a dual function.
UNPROVED = {"l1-svm": "doubtful", "socp": "doubtful", "logistic": "dual-function", "partitioning": "doubtful"}


def assert_proved(document, but=None):
    findings = check_document(document).findings
    others = [f for f in findings if f.verdict not in ("proved", "given")]
    assert [f.code for f in others] in ([], [but]), [(f.verdict, f.source, f.message) for f in others]
    assert sum(finding.verdict == "proved" for finding in findings) >= 5


@pytest.mark.parametrize(("format", "suffix"), [("markdown", ".md"), ("latex", ".tex")])
@pytest.mark.parametrize("name", NAMES)
def test_every_step_is_proved(name, format, suffix):
    assert_proved(from_text(render(dualise(catalogue.load_problem(name)), format), suffix), UNPROVED.get(name))


@pytest.mark.parametrize("name", ["five-points", "two-rings", "demo-derivation"])
def test_a_solution_and_its_figures_add_no_claim(name):
    assert_proved(load(FOLDER / f"{name}.md"))
