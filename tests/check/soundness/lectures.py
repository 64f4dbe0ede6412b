"""Five correct lectures, each from the primal problem to what holds at its optimum."""

from fractions import Fraction

from tests.check.soundness import points
from tests.check.soundness.formulas import (
    Component,
    Dot,
    Inverse,
    Partial,
    Sign,
    SquaredNorm,
    Sum,
    Symbol,
    Transpose,
    lift,
    relation,
)
from tests.check.soundness.lecture import Display, Lecture, Row

HALF = lift(Fraction(1, 2))
w, new = Symbol("w", 1), Symbol("new", 1)
bias, cost, tube = Symbol("b"), Symbol("C"), Symbol("epsilon")
x = Symbol("x", 1, "i")
y, xi, xi_star = (Symbol(name, 0, "i") for name in ("y", "xi", "xi_star"))
alpha, alpha_star, mu, mu_star = (Symbol(name, 0, "i") for name in ("alpha", "alpha_star", "mu", "mu_star"))
score = Dot(w, x) + bias
margin = y * score

SAMPLES = r"We are given samples $@x_i \in \mathbb{R}^@d$ with "
LABELLED = SAMPLES + r"labels $@y_i \in \{-1, +1\}$, for $@i = 1, \dots, @n$. "


def total(body):
    return Sum("i", body)


def _problem(prose, roles, sense, variables, objective, constraints, meaning=None):
    first = Row(roles[0], objective, meaning, head=variables, sense=sense)
    return Display(prose, (first, *(Row(roles[1], relation(*parts)) for parts in constraints)))


def _primal(prose, variables, objective, *constraints):
    return _problem(prose, ("primal", "primal"), "min", variables, objective, constraints)


def _dual(lagrangian, variables, objective, *constraints):
    roles = ("objective", "constraint")
    return _problem("The dual problem is therefore", roles, "max", variables, objective, constraints, lagrangian)


def _lagrangian(multipliers, arguments, body):
    row = Row("lagrangian", body, body, head=f"@L({arguments})")
    return Display(f"With multipliers {multipliers}, the Lagrangian is", (row,))


def _gradients(lagrangian, *pairs):
    return Display("Its derivatives are", tuple(Row("gradient", body, Partial(lagrangian, v)) for v, body in pairs))


def _stationarity(*relations):
    return Display("Setting them to zero gives", tuple(Row("stationarity", relation(*parts)) for parts in relations))


def _chain(lagrangian, arguments, first, *steps):
    rows = (Row("chain", first, lagrangian, f"@g({arguments})"), *(Row("chain", step, lagrangian) for step in steps))
    return Display("Substituting into the Lagrangian, we obtain the dual function", rows)


def _slackness(*products):
    rows = tuple(Row("optimum", relation(product, "=", 0)) for product in products)
    return Display("At the optimum, complementary slackness holds:", rows)


def _cases(*pairs):
    rows = tuple(Row("optimum", relation(*claim), premise=relation(*premise)) for premise, claim in pairs)
    return Display("So the solution falls into these cases:", rows)


def _recovery(premise, *values):
    rows = tuple(Row("optimum", relation(bias, "=", value), premise=relation(*premise)) for value in values)
    return Display("To recover the offset from a solution, take any $@k$ with $@premise$. Then", rows)


def _decision(prose, body, meaning):
    return Display(prose, (Row("optimum", body, meaning, head="@f(@new)"),))


def _classifier_parts():
    """What the hard and the soft margin share: w, the double sum, the values of b, and the decision function."""
    weights = total(alpha * y * x)
    double = total(Sum("j", alpha * alpha["j"] * y * y["j"] * Dot(x, x["j"])))
    offsets = (y["k"] - Dot(w, x["k"]), y["k"] - total(alpha * y * Dot(x, x["k"])))
    rule = Sign(total(alpha * y * Dot(x, new)) + bias)
    return weights, double, offsets, _decision("The decision function is", rule, Sign(Dot(w, new) + bias))


def _hard_margin():
    weights, double, offsets, decision = _classifier_parts()
    lagrangian = HALF * SquaredNorm(w) - total(alpha * (margin - 1))
    dual = total(alpha) - HALF * double
    displays = (
        _primal(LABELLED + "The widest margin solves", "@w, @b", HALF * SquaredNorm(w), (margin, ">=", 1)),
        _lagrangian(r"$@alpha_i \ge 0$", "@w, @b, @alpha", lagrangian),
        _gradients(lagrangian, (w, w - weights), (bias, -total(alpha * y))),
        _stationarity((w, "=", weights), (total(alpha * y), "=", 0)),
        _chain(
            lagrangian,
            "@alpha",
            HALF * SquaredNorm(w) - total(alpha * y * Dot(w, x)) - bias * total(alpha * y) + total(alpha),
            HALF * double - double + total(alpha),
            dual,
        ),
        _dual(lagrangian, "@alpha", dual, (alpha, ">=", 0), (total(alpha * y), "=", 0)),
        _slackness(alpha * (margin - 1)),
        _cases(((alpha, ">", 0), (margin, "=", 1)), ((margin, ">", 1), (alpha, "=", 0))),
        _recovery((alpha["k"], ">", 0), *offsets),
        Display("At the optimum we also have", (Row("optimum", relation(SquaredNorm(w), "=", total(alpha))),)),
        decision,
    )
    return Lecture("hard margin", displays, points.classifier, points.hard_optimum, ("alpha",))


def _soft_margin():
    weights, double, offsets, decision = _classifier_parts()
    objective = HALF * SquaredNorm(w) + cost * total(xi)
    lagrangian = objective - total(alpha * (margin - 1 + xi)) - total(mu * xi)
    dual = total(alpha) - HALF * double
    rest = cost - alpha - mu
    displays = (
        _primal(
            LABELLED + "For a cost $@C > 0$, the soft margin solves",
            "@w, @b, @xi",
            objective,
            (margin, ">=", 1 - xi),
            (xi, ">=", 0),
        ),
        _lagrangian(r"$@alpha_i \ge 0$ and $@mu_i \ge 0$", "@w, @b, @xi, @alpha, @mu", lagrangian),
        _gradients(lagrangian, (w, w - weights), (bias, -total(alpha * y)), (xi, rest)),
        _stationarity((w, "=", weights), (total(alpha * y), "=", 0), (alpha + mu, "=", cost)),
        _chain(
            lagrangian,
            "@alpha, @mu",
            HALF * SquaredNorm(w) + total(rest * xi) - total(alpha * margin) + total(alpha),
            total(alpha) - HALF * SquaredNorm(weights),
            dual,
        ),
        _dual(lagrangian, "@alpha", dual, (0, "<=", alpha, "<=", cost), (total(alpha * y), "=", 0)),
        _slackness(alpha * (margin - 1 + xi), mu * xi),
        _cases(
            ((alpha, "=", 0), (margin, ">=", 1)),
            ((0, "<", alpha, "<", cost), (margin, "=", 1)),
            ((alpha, "=", cost), (margin, "<=", 1)),
        ),
        _recovery((0, "<", alpha["k"], "<", cost), *offsets),
        decision,
    )
    return Lecture("soft margin", displays, points.classifier, points.soft_optimum, ("alpha", "mu"))


def _regression():
    objective = HALF * SquaredNorm(w) + cost * total(xi + xi_star)
    above, below = tube + xi - y + score, tube + xi_star + y - Dot(w, x) - bias
    lagrangian = objective - total(alpha * above) - total(alpha_star * below) - total(mu * xi + mu_star * xi_star)
    net, residual = alpha - alpha_star, y - Dot(w, x) - bias
    weights = total(net * x)
    double = total(Sum("j", net * (alpha["j"] - alpha_star["j"]) * Dot(x, x["j"])))
    linear = total(y * net) - tube * total(alpha + alpha_star)
    displays = (
        _primal(
            SAMPLES + r"targets $@y_i \in \mathbb{R}$, for $@i = 1, \dots, @n$. "
            "For $@C > 0$ and $@epsilon > 0$, support vector regression solves",
            "@w, @b, @xi, @xi_star",
            objective,
            (residual, "<=", tube + xi),
            (score - y, "<=", tube + xi_star),
            (xi, ">=", 0),
            (xi_star, ">=", 0),
        ),
        _lagrangian(
            r"$@alpha_i, @alpha_star_i, @mu_i, @mu_star_i \ge 0$",
            "@w, @b, @xi, @xi_star, @alpha, @alpha_star, @mu, @mu_star",
            lagrangian,
        ),
        _gradients(
            lagrangian,
            (w, w - weights),
            (bias, total(alpha_star - alpha)),
            (xi, cost - alpha - mu),
            (xi_star, cost - alpha_star - mu_star),
        ),
        _stationarity((w, "=", weights), (total(net), "=", 0), (mu, "=", cost - alpha)),
        _chain(
            lagrangian,
            "@alpha, @alpha_star",
            HALF * SquaredNorm(w) - total(net * Dot(w, x)) + linear,
            linear - HALF * double,
        ),
        _dual(
            lagrangian,
            "@alpha, @alpha_star",
            -(HALF * double) + linear,
            (total(net), "=", 0),
            (0, "<=", alpha, "<=", cost),
            (0, "<=", alpha_star, "<=", cost),
        ),
        _slackness(alpha * above, (cost - alpha_star) * xi_star, alpha * alpha_star),
        _cases(((alpha, "<", cost), (xi, "=", 0)), ((alpha, ">", 0), (residual, ">=", tube))),
        _recovery((0, "<", alpha["k"], "<", cost), y["k"] - Dot(w, x["k"]) - tube),
        _decision("The prediction at a new point is", total(net * Dot(x, new)) + bias, Dot(w, new) + bias),
    )
    multipliers = ("alpha", "alpha_star", "mu", "mu_star")
    return Lecture("regression", displays, points.regression, points.regression_optimum, multipliers)


def _quadratic_program():
    point, q, b, lam = (Symbol(name, 1) for name in ("x", "q", "b", "lambda"))
    p, a = Symbol("P", 2), Symbol("A", 2)
    objective = HALF * Dot(point, p @ point) + Dot(q, point)
    excess, pull = a @ point - b, q + Transpose(a) @ lam
    lagrangian = objective + Dot(lam, excess)
    dual = -(HALF * Dot(pull, Inverse(p) @ pull)) - Dot(b, lam)
    displays = (
        _primal(
            r"Let $@P \in \mathbb{R}^{@n \times @n}$ with $@P \succ 0$, $@q \in \mathbb{R}^@n$, "
            r"$@A \in \mathbb{R}^{@m \times @n}$ and $@b \in \mathbb{R}^@m$. Consider the quadratic program",
            r"@x \in \mathbb{R}^@n",
            objective,
            (a @ point, "<=", b),
        ),
        _lagrangian(r"$@lambda \ge 0$", "@x, @lambda", lagrangian),
        _gradients(lagrangian, (point, p @ point + pull)),
        _stationarity((point, "=", -(Inverse(p) @ pull))),
        _chain(lagrangian, "@lambda", HALF * Dot(point, p @ point) + Dot(pull, point) - Dot(b, lam), dual),
        _dual(lagrangian, "@lambda", dual, (lam, ">=", 0)),
        _slackness(Dot(lam, excess), Component(lam, "i") * Component(excess, "i")),
        _cases(((Component(lam, "i"), ">", 0), (Component(a @ point, "i"), "=", Component(b, "i")))),
    )
    return Lecture("quadratic program", displays, points.quadratic, points.quadratic_optimum, ("lambda",), count="m")


def _linear_program():
    point, c, b, lam, nu = (Symbol(name, 1) for name in ("x", "c", "b", "lambda", "nu"))
    a = Symbol("A", 2)
    lagrangian = Dot(c, point) + Dot(nu, a @ point - b) - Dot(lam, point)
    reduced = c + Transpose(a) @ nu
    displays = (
        _primal(
            r"Let $@c \in \mathbb{R}^@n$, $@A \in \mathbb{R}^{@m \times @n}$ and $@b \in \mathbb{R}^@m$. "
            "Consider the linear program",
            r"@x \in \mathbb{R}^@n",
            Dot(c, point),
            (a @ point, "=", b),
            (point, ">=", 0),
        ),
        _lagrangian(r"$@lambda \ge 0$ and $@nu \in \mathbb{R}^@m$", "@x, @lambda, @nu", lagrangian),
        _gradients(lagrangian, (point, reduced - lam)),
        _stationarity((lam, "=", reduced)),
        _chain(lagrangian, "@lambda, @nu", Dot(reduced - lam, point) - Dot(b, nu), -Dot(b, nu)),
        _dual(lagrangian, "@nu", -Dot(b, nu), (reduced, ">=", 0)),
        _slackness(Component(lam, "i") * Component(point, "i")),
        _cases(((Component(point, "i"), ">", 0), (Component(reduced, "i"), "=", 0))),
        Display("At the optimum we also have", (Row("optimum", relation(Dot(c, point), "=", -Dot(b, nu))),)),
    )
    return Lecture("linear program", displays, points.linear, points.linear_optimum, ("lambda", "nu"), ("nu",))


LECTURES = (_hard_margin(), _soft_margin(), _regression(), _quadratic_program(), _linear_program())
