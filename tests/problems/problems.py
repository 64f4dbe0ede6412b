"""Reads a problem from text, and describes it in terms that a test can state."""

from fractions import Fraction

from derive.algebra.evaluate import evaluate
from derive.problems.reading import read_problem
from derive.read.load import from_text

SAMPLES = r"Take $x_i \in \mathbb{R}^d$ and $y_i \in \{-1, 1\}$ for $i = 1, \dots, n$. "
MATRICES = r"Take $A \in \mathbb{R}^{m \times n}$, $b \in \mathbb{R}^m$ and $c \in \mathbb{R}^n$. "
MARGIN = r"y_i (w^T x_i + b) \ge 1"


def read(text, suffix=".md"):
    return read_problem(from_text(text, suffix))


def display(objective, *constraints):
    return f"$${objective}" + r" \quad \text{s.t.} \quad " * bool(constraints) + r", \quad ".join(constraints) + "$$"


def variables(problem):
    return " ".join(quantity.name for quantity in problem.variables)


def shapes(problem):
    return {quantity.name: " ".join(axis.name for axis in quantity.axes) for quantity in problem.quantities}


def _exact(value):
    return [_exact(entry) for entry in value] if isinstance(value, list) else Fraction(value)


def values_at(problem, **point):
    """The objective, and for each constraint the list of its expression's values. Sizes come from the arrays."""
    sizes = {}
    for quantity in problem.quantities:
        array = point[quantity.name]
        for axis in quantity.axes:
            sizes[axis.name], array = len(array), array[0]
    point = {name: _exact(value) for name, value in point.items()}

    def entries(constraint):
        places = [{}]
        for index in constraint.indices:
            places = [{**place, index: k} for place in places for k in range(sizes[index.size.name])]
        return [evaluate(constraint.expression, sizes, point, place) for place in places]

    return evaluate(problem.objective, sizes, point), [entries(constraint) for constraint in problem.constraints]
