"""What a problem says of its variables outside its constraints: by declarations, indicators and log det."""

from collections.abc import Iterator
from dataclasses import replace

from sympy import Add, Expr, Rational, Tuple, log

from derive.algebra.build import semidefinite, whole_name
from derive.algebra.expr import Array, Compare, Condition, Determinant, Entry, Indicator, Within, names_in
from derive.algebra.normal import normal, vanishes
from derive.algebra.quantity import Quantities, Quantity
from derive.algebra.substitute import entry_of
from derive.duality.functions import log_det
from derive.duality.problem import Constraint, Problem
from derive.duality.scope import Scope
from derive.prove.logic import opened


def explicit(problem: Problem) -> Problem:
    """The same problem with a constraint for each closed set that holds a variable. Open sets stay domains."""
    problem = with_matrix_domains(_without_indicators(problem))
    scope = Scope(problem)
    added = tuple(Constraint(c) for q in problem.variables for c in _closed_facts(q, scope.entry(q.name)))
    quantities = tuple(_open_facts(q) if q.role == "variable" else q for q in problem.quantities)
    return replace(problem, constraints=problem.constraints + added, quantities=quantities)


def _closed_facts(quantity: Quantity, entry: Entry) -> Iterator[Compare | Within]:
    for bound, sign in ((quantity.low, ">="), (quantity.high, "<=")):
        if bound and not bound.strict:
            yield Compare(entry, sign, Rational(bound.value))
    if quantity.signs:
        yield Compare(entry**2, "=", 1)
    if quantity.definite == "semi":
        yield semidefinite(Array(entry, *entry.indices[-2:]))


def _open_facts(quantity: Quantity) -> Quantity:
    low, high = (bound if bound and bound.strict else None for bound in (quantity.low, quantity.high))
    quantity = replace(quantity, low=low, high=high, signs=False)
    return replace(quantity, definite="", symmetric=True) if quantity.definite == "semi" else quantity


def _without_indicators(problem: Problem) -> Problem:
    if not problem.objective.has(Indicator):
        return problem
    scope, side = Scope(problem), 1 if problem.sense == "min" else -1
    kept: list[Expr] = []
    added: list[Constraint] = []
    for term in scope.terms(problem.objective):
        parts = list(opened(term.core.args[0])) if isinstance(term.core, Indicator) else []
        closed = all(isinstance(p, Within) or (isinstance(p, Compare) and p.sign in ("=", "<=", ">=")) for p in parts)
        if parts and closed and scope.is_positive(side * term.weight):
            added += map(Constraint, parts)
        else:
            kept.append(term.expression)
    return replace(problem, objective=Add(*kept), constraints=(*problem.constraints, *added))


def _under_log_det(problem: Problem) -> Iterator[Array]:
    scope = Scope(problem)
    for call in sorted(Tuple(*scope.expressions).atoms(log), key=str):
        if call.has(Determinant) and scope.varies(call) and (found := log_det.recognise(call, scope)):
            yield Array(found.argument, *found.over)


def _in_matrix_inequalities(problem: Problem) -> list[Array]:
    relations = (constraint.relation for constraint in problem.constraints)
    return [r.array for r in relations if isinstance(r, Within) and r.is_matrix_inequality]


def _made_symmetric(matrix: Array, problem: Problem) -> list[str]:
    """The square variables without whose symmetry the matrix has none: X in X_i ⪰ 0, and P in AᵀP + PA ⪯ 0."""

    def unbalanced(symbols: Quantities) -> set[str]:
        return names_in(normal(matrix.body - entry_of(matrix, *matrix.indices[::-1]), symbols))

    square = [q for q in problem.variables if q.axes[1:] and q.axes[-1] == q.axes[-2]]
    square = [replace(q, symmetric=True) for q in square if q.name in unbalanced(problem.symbols)]
    return [q.name for q in square if q.name not in unbalanced({**problem.symbols, q.name: q})]


def with_matrix_domains(problem: Problem) -> Problem:
    """X ⪰ 0 makes a variable symmetric, and log det X makes it definite."""
    symmetric = {name for matrix in _in_matrix_inequalities(problem) for name in _made_symmetric(matrix, problem)}
    definite = set(map(whole_name, _under_log_det(problem)))

    def marked(quantity: Quantity) -> Quantity:
        if quantity.role == "variable" and quantity.name in definite:
            return replace(quantity, definite="positive")
        return (
            replace(quantity, symmetric=True)
            if quantity.role == "variable" and quantity.name in symmetric
            else quantity
        )

    return replace(problem, quantities=tuple(map(marked, problem.quantities)))


def taken_for_granted(problem: Problem, standard: Problem) -> Iterator[Condition]:
    """That a matrix under log det is definite and one in an inequality symmetric, unless it is declared so."""
    for matrix in _in_matrix_inequalities(standard):
        mirror = entry_of(matrix, *matrix.indices[::-1])
        if not vanishes(matrix.body - mirror, standard.symbols):
            yield Compare(matrix.body, "=", mirror)
    for matrix in _under_log_det(problem):
        if not problem.symbols.get(whole_name(matrix), Quantity("")).definite:
            yield semidefinite(matrix, strictly=True)
