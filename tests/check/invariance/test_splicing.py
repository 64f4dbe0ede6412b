"""Two unrelated documents in one file, each under its heading, keep the verdicts that they have alone."""

from itertools import permutations
from random import Random

import pytest

from tests.check.invariance.documents import DOCUMENTS, verdicts
from tests.check.invariance.slips import slips_in

PAIRS = list(permutations(DOCUMENTS, 2))


def titles(pair):
    return ", ".join(document.title for document in pair)


@pytest.mark.parametrize("pair", PAIRS, ids=titles)
def test_splicing_changes_no_verdict(pair):
    first, second = (document.text() for document in pair)
    assert verdicts(f"{first}\n{second}") == verdicts(first) + verdicts(second)


@pytest.mark.parametrize("pair", Random(0).sample(PAIRS, 10), ids=titles)
def test_splicing_neither_excuses_a_slip_nor_spreads_it(pair):
    random = Random(titles(pair))
    first, second = (random.choice(slips_in(document.text())).text for document in pair)
    assert verdicts(f"{first}\n{second}") == verdicts(first) + verdicts(second)
