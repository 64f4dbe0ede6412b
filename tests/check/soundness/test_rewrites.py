"""Letters, the order of terms, notation and the file's format change no verdict."""

from random import Random

import pytest

from tests.check.soundness.lectures import LECTURES
from tests.check.soundness.scoring import describe, findings, verdicts
from tests.check.soundness.writing import Style, random_style, write

each_lecture = pytest.mark.parametrize("lecture", LECTURES, ids=lambda lecture: lecture.name)


def assert_all_proved(lecture, style):
    written = write(lecture, style)
    found = findings(written)
    assert [describe(finding) for finding in found if finding.verdict not in ("proved", "given")] == [], style
    expected = [{"given" if row.role == "primal" else "proved"} for row in lecture.rows()]
    assert [verdicts(found, place) for place in written.places] == expected, style


@each_lecture
def test_every_claim_of_a_correct_lecture_is_proved(lecture):
    assert_all_proved(lecture, Style())


@pytest.mark.parametrize("seed", [*range(5), *(pytest.param(s, marks=pytest.mark.thorough) for s in range(5, 40))])
def test_a_rewritten_lecture_gets_the_same_verdicts(seed):
    assert_all_proved(LECTURES[seed % len(LECTURES)], random_style(Random(seed)))
