import pytest

from derive.read.load import from_text
from tests.read.reading import formulas, paragraphs


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Let :math:`a +\nb` and `c`:math: be.", ["a + b", "c"]),
        (".. math:: a = b\n\ntext", ["a = b"]),
        (".. math::\n   :label: p\n\n   \\min f\n\n   g \\le 0\n\ntext", [r"\min f \\ g \le 0"]),
        (".. math::\n\n   a \\\\\n\n   b", [r"a \\ b"]),
        (".. note::\n\n   .. math::\n      a\n\n   and :math:`b`", ["a", "b"]),
        ("- .. math:: a\n\n  so :math:`b`", ["a", "b"]),
        (".. default-role:: math\n\n`a` and `link`_", ["a"]),
        (".. role:: tex(math)\n.. role:: py(code)\n\n:tex:`a`, `b`:tex: and :py:`no`", ["a", "b"]),
        (".. default-role:: math\n\n`no`:code: `a`", ["a"]),
        ("Words\n\n..\n\n   quoted :math:`a`", ["a"]),
        (":Dual: .. math:: a\n:Gap: :math:`b`", ["a", "b"]),
        ("Code::\n\n   :math:`no`\n\n:math:`a`", ["a"]),
        (".. code-block:: python\n\n   :math:`no`\n\n``:math:`no` `` :math:`a`", ["a"]),
        ("..\n   :math:`no`\n\n.. :math:`no`\n\n>>> '$no$'\n\n:math:`a`", ["a"]),
    ],
)
def test_finds_formulas(text, expected):
    assert formulas(text, ".rst") == expected


def test_prose_keeps_words_and_flags_titles():
    text = "=====\nDual\n=====\n\n.. _target:\n\nSee **this** :ref:`page <p>`.\n\n* one\n* two"
    assert paragraphs(text, ".rst") == ["DUAL", "See this page.", "one", "two"]


def test_a_field_is_prose_and_an_option_is_not():
    assert paragraphs(":Dual: words\n\n.. card:: Title\n   :width: 50\n\n   body", ".rst") == [
        "Dual: words",
        "Title",
        "body",
    ]


def test_a_formula_under_another_role_is_noticed():
    (notice,) = from_text(r"So `a \le b`.", ".rst").notices
    assert "mathematics outside" in notice
