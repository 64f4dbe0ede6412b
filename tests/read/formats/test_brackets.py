import pytest

from tests.read.reading import formulas, maths, source_of


@pytest.mark.parametrize("suffix", [".md", ".tex"])
@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("It is slack (so $a = 0)$.", ["a = 0"]),
        ("Take $(a = 1$, say) here.", ["a = 1"]),
        ("Both $(a = 1$ and $b = 2)$ hold.", ["a = 1", "b = 2"]),
        ("A slip (here $f(a = 0$) stays.", ["f(a = 0"]),
        ("An aside (ends.\n\nThen $a = 0)$.", ["a = 0)"]),
    ],
)
def test_a_bracket_that_prose_pairs_is_no_part_of_the_formula(text, read, suffix):
    assert formulas(text, suffix) == read


def test_the_rest_keeps_its_place_and_can_be_edited():
    (math,) = maths("Take $(a = 1$, say) here.")
    assert source_of(math, "1") == "1"
    assert math.edited(*math.source_span(4, 5), "2").text == "a = 2"


def test_a_bracket_within_the_formula_leaves_it_unread():
    (math,) = maths("So $y = f(a$, say) holds.")
    assert "partner outside" in math.fault
