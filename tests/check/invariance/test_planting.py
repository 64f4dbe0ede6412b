"""A slip planted in a proved formula is wrong or unchecked, and changes only the verdicts that follow from it."""

from random import Random

import pytest

from tests.check.invariance.documents import DOCUMENTS
from tests.check.invariance.slips import slips_in
from tests.check.notes import findings


def by_place(text):
    return {(finding.place.line, finding.place.column): finding for finding in findings(text)}


def assert_contained(text, slip):
    before, after = by_place(text), by_place(slip.text)
    assert after[slip.line, slip.column].verdict in ("wrong", "unchecked"), slip.text
    others = [place for place in before if place[0] != slip.line]
    changed = [after[place] for place in others if after[place].verdict != before[place].verdict]
    strays = [f for f in changed if f.follows_from is None or f.follows_from.line != slip.line]
    assert [(finding.place.line, finding.code) for finding in strays] == [], slip.text


@pytest.mark.parametrize("document", DOCUMENTS, ids=lambda document: document.title)
@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.thorough) for seed in range(1, 6))])
def test_a_planted_slip_is_noticed_and_stays_where_it_is(document, seed):
    text = document.text(Random(seed), Random(seed)) if seed else document.text()
    slips = slips_in(text)
    assert len(slips) > 1
    for slip in slips:
        assert_contained(text, slip)
