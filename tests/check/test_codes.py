"""The manual's table holds every code, and each of its examples gets the verdict and code beside it."""

import re
from pathlib import Path

import pytest

from derive.check.codes import CODES
from tests.check.notes import findings, findings_on

PAGE = (Path(__file__).parents[2] / "docs" / "checking.md").read_text(encoding="utf-8")
NOTES = re.search(r'title="margin.md"\n(.*?)\n```', PAGE, re.S)[1]
ROWS = re.findall(r"^\| `(\w+)` \| `([\w-]+)` \| [^|]+ \| `(.+)` \|$", PAGE, re.M)


def test_every_code_has_one_example():
    assert sorted(code for _, code, _ in ROWS) == sorted(CODES)


def test_the_notes_that_the_examples_continue_are_right():
    assert {finding.verdict for finding in findings(NOTES)} == {"given", "proved"}


@pytest.mark.parametrize(("verdict", "code", "example"), ROWS, ids=[code for _, code, _ in ROWS])
def test_an_example_gets_its_code(verdict, code, example):
    assert (verdict, code) in [(finding.verdict, finding.code) for finding in findings_on(NOTES, example)]
