import pytest

from derive.read.grammar import parse
from derive.read.tree import Big, Group, Name, Norm, Signed, walk


@pytest.mark.parametrize(
    ("text", "kind", "covered"),
    [
        (r"\mathbf{x}_i + {\bf w}^T \hat{\alpha_j}", Name, [r"\mathbf{x}_i", "i", r"{\bf w}", r"\hat{\alpha_j}", "j"]),
        (r"\frac{a}{b} \textcolor{red}{c}", Name, ["a", "b", "c"]),
        (r"2 \left( a \right)^2", Group, [r"\left( a \right)"]),
        (r"\big\| w \big\|_2 + ||v||", Norm, [r"\big\| w \big\|_2", "||v||"]),
        (r"a - \underbrace{b c}_{=0} \color{red}{+ d}", Signed, [r"- \underbrace{b c}_{=0}", "+ d"]),
        (r"\underset{w}{\text{min}} \; f, \quad x = 0", Big, [r"\underset{w}{\text{min}} \; f"]),
    ],
)
def test_a_span_covers_exactly_its_node(text, kind, covered):
    nodes = [node for item in parse(text) for node in walk(item) if isinstance(node, kind)]
    assert [text[slice(*node.span)] for node in nodes] == covered


def test_each_side_of_a_chain_lies_in_its_own_row():
    text = "\\begin{aligned}\nL &= a + b \\\\\n&= c. \\end{aligned}"
    (chain,) = parse(text)
    assert [text[slice(*side.span)] for side in chain.sides] == ["L", "a + b", "c"]


def test_a_span_never_cuts_braces_in_two():
    text = r"a + \textcolor{red}{b - c}"
    (terms,) = parse(text)
    assert text[slice(*terms.terms[1].span)] == r"+ \textcolor{red}{b - c}"
