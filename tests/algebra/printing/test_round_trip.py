"""What the printer writes, the reader takes to mean the same."""

from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Rational, exp

from derive.algebra.expr import Absolute, Entry, Maximum, Total, fresh, size
from derive.algebra.normal import vanishes
from derive.algebra.printing import latex
from derive.algebra.quantity import Quantity
from derive.problems.reading import read_problem
from derive.read.load import from_text

n, d = size("n"), size("d")
QUANTITIES = {
    quantity.name: quantity
    for quantity in [
        Quantity("C"),
        Quantity("y", (n,), shown=1),
        Quantity("x", (n, d), shown=1),
        Quantity("u", (n,)),
        Quantity("A", (n, d)),
        Quantity("Q", (d, d)),
        Quantity("w", (d,), "variable"),
    ]
}
NOTES = r"""Given $C \in \mathbb{R}$, $u \in \mathbb{R}^n$, $A \in \mathbb{R}^{n \times d}$,
$Q \in \mathbb{R}^{d \times d}$, and $x_i \in \mathbb{R}^d$ and $y_i \in \mathbb{R}$ for $i = 1, \dots, n$:
$$\min_{w \in \mathbb{R}^d} \|w\|^2 + \left( %s \right)$$"""


@st.composite
def expressions(draw, indices=(), depth=4):
    def part(*more):
        return draw(expressions((*indices, *more), depth - 1))

    kinds = ["sum", "sum", "product", "product", "difference", "scaled", "square", "absolute", "exp", "least"]
    kind = draw(st.sampled_from(kinds if indices else kinds[:1])) if depth else "entry"
    if kind == "entry":
        fitting = [q for q in QUANTITIES.values() if set(q.axes) <= {index.size for index in indices}]
        quantity = draw(st.sampled_from(fitting[::-1]))
        axes = (draw(st.sampled_from([index for index in indices if index.size == axis])) for axis in quantity.axes)
        return Entry(quantity.name, *axes)
    if kind == "sum":
        index = fresh(draw(st.sampled_from([d, n])))
        return Total(part(index), index)
    return {
        "product": lambda: part() * part(),
        "difference": lambda: part() - part(),
        "scaled": lambda: Rational(-1, 2) * part(),
        "square": lambda: part() ** 2,
        "absolute": lambda: Absolute(part()),
        "least": lambda: Maximum(-part(), -part()),
        "exp": lambda: exp(part()),
    }[kind]()


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(expressions())
def test_a_printed_expression_reads_back(expression):
    written = latex(expression, QUANTITIES)
    problem = read_problem(from_text(NOTES % written))
    k = fresh(d)
    assert vanishes(problem.objective - Total(Entry("w", k) ** 2, k) - expression, QUANTITIES), written
