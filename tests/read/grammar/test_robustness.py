"""No input raises, and the limits refuse with a reason."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from derive.read.grammar import parse, unparse
from derive.read.grammar.tokens import MAX_DEPTH, MAX_LENGTH
from derive.read.grammar.vocabulary import ACCENTS, FONTS, SILENT, SYMBOLS, WRAPPERS
from derive.read.tree import Name, Unreadable, walk

COMMON = r"""x i n T 0 1 , . : = + - ^ _ ' { } ( ) [ ] | \| < > & \\ \{ \} \quad \; \sum \min \frac \left \right \forall
\dots \text \underset \underbrace \begin{cases} \end{cases} \begin{array} \end{array} s.t. $ ² → \in \to
\int d \mathbb{E} KL \otimes ! \bw \ge \text{if} * \begin{pmatrix} \end{pmatrix}""".split()  # noqa: SIM905
RARE = sorted({*SYMBOLS, *FONTS, *ACCENTS, *SILENT, *WRAPPERS})
soup = st.lists(st.sampled_from(COMMON * 20 + RARE), max_size=25).map(" ".join)


@settings(derandomize=True, deadline=None, max_examples=600)
@given(soup | st.text(max_size=30))
@example("")
@example("\\")
def test_any_text_gives_items_with_spans_inside_it(text):
    for item in parse(text):
        assert unparse(item)
        assert all(0 <= node.span[0] <= node.span[1] <= len(text) for node in walk(item))


PLAIN = r"+ - = \le , ; ( ) | \| \\ & \quad \; ^ _ / \sum \min \log \to \text{if} 2 . :".split()  # noqa: SIM905


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.lists(st.sampled_from(PLAIN), min_size=1, max_size=8), st.data())
def test_no_symbol_is_dropped_in_silence(signs, data):
    text, places = "", []
    for sign in signs:
        if data.draw(st.booleans()):
            places.append(len(text))
            text += "w + z "
            places.append(len(text) - 2)
        text += sign + " "
    nodes = [node for item in parse(text) for node in walk(item) if isinstance(node, Name | Unreadable)]
    assert all(any(node.span[0] <= place < node.span[1] for node in nodes) for place in places)


def test_length_is_limited():
    assert not isinstance(parse("x" + " " * (MAX_LENGTH - 1))[0], Unreadable)
    (item,) = parse("x" + " " * MAX_LENGTH)
    assert "longer than 20,000 characters" in item.reason


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("(", ")"),
        ("{", "}"),
        (r"\frac{1}{", "}"),
        ("x^{", "}"),
        (r"\sum ", ""),
        ("-", ""),
        ("", "/x"),
        ("", "^2"),
        ("", "!"),
        ("", "|_a"),
        ("", r" \otimes x"),
        (r"\int ", ""),
        (r"\{x : ", r"\}"),
        (r"\left\{ a = 0 \\", r"\right."),
    ],
)
def test_nesting_is_limited(before, after):
    assert not any(isinstance(item, Unreadable) for item in parse(before * 12 + "x" + after * 12))
    (item,) = parse(before * 600 + "x" + after * 600)
    assert f"more than {MAX_DEPTH} levels" in item.reason
