import json

import pytest

from derive.errors import InputError
from derive.read.load import from_text
from tests.read.reading import maths, paragraphs


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": kind, "source": source} for kind, source in cells]})


def test_cells_share_macros_and_keep_their_own_lines():
    text = notebook(
        ("markdown", r"$\newcommand{\w}{\theta}$"),
        ("code", ["print('$no$')"]),
        ("markdown", ["first\n", r"so $\w$"]),
        ("code", "%%latex\n$$b$$"),
    )
    found = [(m.text, m.part.cell, m.part.position(m.start)) for m in maths(text, ".ipynb")]
    assert found == [(r"\theta", 3, (2, 5)), ("b", 4, (2, 3))]


def test_only_the_first_cell_has_front_matter():
    cell = ("markdown", "---\ntitle: $a$\n---")
    assert [math.part.cell for math in maths(notebook(cell, cell), ".ipynb")] == [2]


def test_formulas_in_a_raw_cell_are_noticed():
    assert from_text(notebook(("raw", "$$a$$")), ".ipynb").notices == ("cell 1: formulas in a raw cell are skipped",)


def test_a_cell_ends_a_paragraph():
    assert paragraphs(notebook(("markdown", "one"), ("markdown", "two")), ".ipynb") == ["one", "two"]


@pytest.mark.parametrize("text", ["", "[]", '{"cells": [1]}', notebook(("markdown", [1])), "[" * 100_000])
def test_a_damaged_notebook_is_refused(text):
    with pytest.raises(InputError, match=r"n\.ipynb: .*(notebook|cell 1)"):
        from_text(text, ".ipynb", "n.ipynb")
