"""Other letters and other words change no verdict."""

from random import Random

import pytest

from tests.check.invariance.documents import DOCUMENTS, verdicts

each_document = pytest.mark.parametrize("document", DOCUMENTS, ids=lambda document: document.title)
each_seed = pytest.mark.parametrize(
    "seed", [*range(6), *(pytest.param(seed, marks=pytest.mark.thorough) for seed in range(6, 30))]
)


@each_document
def test_every_claim_of_the_plain_document_is_proved(document):
    assert {verdict for verdict, _ in verdicts(document.text())} == {"given", "proved"}


@each_document
@each_seed
def test_renaming_changes_no_verdict(document, seed):
    renamed = document.text(lettering=Random(seed))
    assert verdicts(renamed) == verdicts(document.text()), renamed


@each_document
@each_seed
def test_rewording_changes_no_verdict(document, seed):
    """The code may change, since the words say on which ground a line stands."""
    reworded = document.text(wording=Random(seed))
    assert [v for v, _ in verdicts(reworded)] == [v for v, _ in verdicts(document.text())], reworded
