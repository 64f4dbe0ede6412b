"""The demo announces four slips, so each must stand as an error of its own."""

from derive.commands import demo
from tests.check.notes import findings


def test_no_slip_is_listed_under_another():
    wrong = [found for found in findings(demo.LECTURE.read_text(encoding="utf-8")) if found.verdict == "wrong"]
    assert [found.follows_from for found in wrong] == [None] * 4
    assert all(found.fix or found.suggestion for found in wrong)
