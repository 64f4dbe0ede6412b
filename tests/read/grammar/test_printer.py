"""`unparse` writes LaTeX that reads back as the same tree."""

from fractions import Fraction

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from derive.read import tree
from derive.read.grammar import parse, unparse
from tests.read.grammar.test_expressions import SPELLINGS


def tuples(items, least=1, most=3):
    return st.lists(items, min_size=least, max_size=most).map(tuple)


indices = st.sampled_from([tree.Name("i"), tree.Name("j"), tree.Name("n", marks=("prime",))])
names = st.builds(
    tree.Name,
    st.sampled_from(["w", "x", "alpha", "xi", "ell"]),
    st.sampled_from(["", "bold", "cal"]),
    st.sampled_from([(), ("star",), ("hat",), ("plus",), ("bar", "prime"), ("minus", "star", "tilde")]),
    tuples(indices, 0, 2),
    tuples(indices, 0, 1),
)
numbers = st.sampled_from([tree.Number(Fraction(2)), tree.Number(Fraction(1, 8)), tree.Number(Fraction(1), True)])


def larger(expressions):
    enclosed = st.one_of(
        names,
        st.builds(tree.Group, tuples(expressions, 1, 2), st.sampled_from(["()", "[]", "{}"])),
        st.builds(tree.Norm, expressions, st.sampled_from(["", "1", "infinity"]), st.booleans()),
        st.builds(tree.Inner, expressions, expressions),
        st.builds(tree.Call, st.sampled_from(["log", "sign"]), tuples(expressions, 1, 1)),
        st.builds(tree.Call, st.just("max"), tuples(expressions, 2, 2)),
    )
    factors = st.one_of(
        enclosed,
        st.builds(tree.Transpose, enclosed),
        st.builds(tree.Power, enclosed, numbers),
        st.builds(tree.Quotient, expressions, expressions),
        st.builds(tree.Derivative, expressions, names),
    )
    joints = st.sampled_from(["", "dot", "times"])
    products = factors | st.builds(tree.Product, st.tuples(factors | numbers, factors), st.tuples(joints))
    terms = products | st.builds(tree.Big, st.just("sum"), tuples(indices, 0, 2), st.none() | names, products)
    signed = st.builds(tree.Signed, st.sampled_from("+-±"), terms)
    return terms | signed | st.builds(tree.Terms, st.tuples(terms | signed, signed))


def drawn(strategy):
    """The same values, behind a strategy that Hypothesis does not unfold: nested choices grow exponentially."""

    @st.composite
    def opaque(draw):
        return draw(strategy)

    return opaque()


expressions = names | numbers
for _ in range(2):
    expressions = names | drawn(larger(expressions))
signs = st.sampled_from(["=", ":=", "<=", ">=", "!=", "in", "succ"])
statements = st.one_of(
    st.builds(tree.Relation, tuples(expressions, 3, 3), tuples(signs, 2, 2)),
    st.builds(tree.Big, st.sampled_from(["min", "argmax"]), tuples(names), st.none(), expressions),
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(statements)
@example(tree.Name("S", "cal", ("plus",), above=(tree.Name("i"),)))
def test_round_trip(statement):
    assert parse(unparse(statement)) == (statement,)


@pytest.mark.parametrize("node", [node for node, texts in SPELLINGS if "underbrace{a" not in texts[0]])
def test_round_trip_of_each_kind_of_node(node):
    assert parse(unparse(node)) == (node,)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("1/2||w||^2", r"\frac{1}{2} \left\| w \right\|^{2}"),
        (r"x - \underbrace{a + b}_{=0}", "x - (a + b)"),
        (r"\underbrace{\sum_i a_i}_{=0} b", r"\left( \sum_{i} a_{i} \right) b"),
        (r"i \in [n]", r"i = 1, \dots, n"),
    ],
)
def test_it_shows_how_a_formula_was_read(text, shown):
    assert unparse(parse(text)[0]) == shown


def test_words_stay_text():
    assert unparse(tree.Words(r"50% of $x} \input")) == r"\text{ 50\% of \$x\}  input }"
