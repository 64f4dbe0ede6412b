import pytest
from sympy import Eq, Function, Idx, IndexedBase, MatrixSymbol, Max, Sum, Symbol, sin, symbols

from derive.algebra import expr as nodes
from derive.algebra.normal import vanishes
from derive.algebra.stock import to_sympy
from derive.duality.dualise import dualise
from derive.duality.from_sympy import from_sympy
from derive.errors import InputError
from tests.duality import primals

n, d = symbols("n d", integer=True, positive=True)
i, k = Idx("i", (1, n)), Idx("k", (1, d))
x, y, w, xi = map(IndexedBase, ("x", "y", "w", "xi"))
b, s, t = symbols("b s t")
C = Symbol("C", positive=True)
margin = y[i] * (Sum(w[k] * x[i, k], (k, 1, d)) + b)
ridge = 0.5 * Sum(w[k] ** 2, (k, 1, d))


@pytest.mark.parametrize(
    "problem",
    [
        from_sympy(
            ridge + C * Sum(xi[i], (i, 1, n)), [margin >= 1 - xi[i], xi[i] >= 0], variables=[w, b, xi], signs=[y]
        ),
        from_sympy(ridge + C * Sum(Max(0, 1 - margin), (i, 1, n)), variables=[w, b], signs=y),
    ],
)
def test_the_soft_margin(problem):
    dual, expected = dualise(problem).dual, dualise(primals.CONVEX["soft-margin"]()).dual
    assert vanishes(dual.objective - expected.objective, problem.symbols)
    assert dual.constraints == expected.constraints


def test_plain_symbols_index_from_zero_over_a_fixed_size():
    j, l = symbols("j l")  # noqa: E741
    form = Sum(w[j] * x[j, l] * w[l], (j, 0, 2), (l, 0, 2))
    problem = from_sympy(-form, w[j] >= 1, variables=w, sense="max", definite=[x])
    assert problem.symbols["x"].axes == (nodes.size("3"),) * 2
    assert dualise(problem).dual.objective.has(nodes.Inverse)


def test_the_dual_comes_back_as_stock_sympy():
    dual = to_sympy(dualise(from_sympy(s**2 + t**2, [Eq(s + t, 1)], variables=[s, t])).dual.objective)
    (alpha,) = dual.free_symbols
    assert dual == -alpha - alpha**2 / 2


def test_stock_sums_capture_nothing():
    inner = nodes.Total(primals.e(primals.i), primals.i)
    stock = to_sympy(nodes.Total(primals.u(primals.i) * (1 + inner), primals.i))
    e, u = IndexedBase("e", real=True), IndexedBase("u", real=True)
    assert (stock.subs(n, 2).doit() - (u[1] + u[2]) * (1 + e[1] + e[2])).expand() == 0


@pytest.mark.parametrize("name", ["lasso", "logistic", "transport", "svdd"])
def test_a_problem_survives_the_round_trip(name):
    problem = primals.CONVEX[name]()
    stock = to_sympy(problem.objective), [to_sympy(constraint.relation) for constraint in problem.constraints]
    back = from_sympy(*stock, variables=[Symbol(variable.name) for variable in problem.variables])
    assert vanishes(back.objective - problem.objective, {})
    assert all(
        vanishes(a.expression - b.expression, {}) for a, b in zip(back.constraints, problem.constraints, strict=True)
    )


def test_an_undefined_function_stays_abstract():
    assert "infimum" in dualise(from_sympy(s**2, [Function("f")(s) <= 1], variables=[s])).obstacle
    assert dualise(from_sympy(Function("f")(s), [s <= 1], variables=[s])).dual.objective.has(nodes.Conjugate)


@pytest.mark.parametrize(
    ("objective", "constraints", "variables", "words"),
    [
        ("s**2", [], [s], "must be a SymPy expression"),
        (s**2, [s == 1], [s], "already False"),
        (C**2, [C >= 0], [C], "already True"),
        (C**2, [], [C], "state its sign as a constraint"),
        (s**2, [s > 1], [s], "must be an Eq"),
        (s**2, [], [t], "t is no Symbol"),
        (s**2, [], [], "at least one variable"),
        (w[k], [], [w], "no Sum binds"),
        (w[1], [], [w], "plain symbol"),
        (s, [w[t] <= s], [s], "range of t"),
        (Sum(w[t], (t, 2, d)), [], [w], "whole axis"),
        (ridge + Sum(w[i], (i, 1, n)), [], [w], "shapes"),
        (Sum(k * w[k], (k, 1, d)), [], [w], "used as a number"),
        (sin(s), [], [s], "cannot read sin"),
        (MatrixSymbol("Q", 2, 2)[0, 0] * s, [], [s], "cannot read Q"),
        (Symbol("a b") * s, [], [s], "letters, digits"),
        (s + Symbol("s", real=True), [], [s], "two different symbols"),
    ],
)
def test_unusable_input_is_named(objective, constraints, variables, words):
    with pytest.raises(InputError, match=words):
        from_sympy(objective, constraints, variables=variables)
