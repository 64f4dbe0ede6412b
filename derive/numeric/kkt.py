"""The KKT conditions of the standard form, for Newton's method."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from scipy import sparse
from sympy import Add, Expr, exp, log

from derive.algebra.expr import Entry, OfMatrix, Total, free_indices
from derive.algebra.lambdify_plan import is_sum_of_exponentials
from derive.algebra.quantity import Quantity
from derive.duality.standard import lagrangian
from derive.numeric.conic_program import packing_of
from derive.numeric.model import Model, Point, flat
from derive.numeric.sparse_slopes import sparse_jacobian
from derive.numeric.structure import differentiated, is_affine, mentions
from solve import newton
from solve.program import Progress


def refinements(model: Model, guess: Point, held: np.ndarray, progress: Progress) -> Iterator[Point]:
    """Ever better variables and multipliers, for the caller to judge. The entries that are `held` do not move."""
    unknowns = _Unknowns(model, np.where(held, model.variables.join(guess), 0), held)
    start = unknowns.moving.of(model.variables.join(guess)), unknowns.rows.of(model.multipliers.join(guess))
    for pair in newton.refinements(_system(model, unknowns), *start, progress):
        yield unknowns.point(*pair)


@dataclass(frozen=True)
class _Coordinates:
    basis: Any = None  # orthonormal columns, or None for the entries themselves

    def of(self, rows: Any) -> Any:
        """Of a vector, or of each row of a sparse matrix."""
        return rows if self.basis is None else rows @ self.basis

    def of_columns(self, matrix: Any) -> Any:
        return matrix if self.basis is None else (self.basis.T @ matrix).tocsr()

    def entries(self, coordinates: np.ndarray) -> np.ndarray:
        return coordinates if self.basis is None else self.basis @ coordinates

    def bordered(self, size: int) -> "_Coordinates":
        """The same, and further entries as they are, up to this size."""
        if self.basis is None:
            return self
        return _Coordinates(sparse.block_diag([self.basis, sparse.eye_array(size - self.basis.shape[0])], "csr"))


@dataclass(frozen=True)
class _Unknowns:
    """What Newton's method moves: one of each pair of mirrored entries, and none that is held."""

    model: Model
    base: np.ndarray
    held: np.ndarray

    @cached_property
    def moving(self) -> _Coordinates:
        if not (self.model.variables.symmetric or self.held.any()):
            return _Coordinates()
        basis = packing_of(self.model.variables)
        return _Coordinates(basis[:, self.held @ basis == 0])

    @cached_property
    def rows(self) -> _Coordinates:
        return _Coordinates(packing_of(self.model.multipliers) if self.model.multipliers.symmetric else None)

    @property
    def matrices(self) -> Iterator[slice]:
        """The rows of each matrix inequality."""
        multipliers = self.model.multipliers
        for name in self.model.matrix_inequalities:
            places = self.rows.basis.indices[multipliers.spans[name]].reshape(-1, multipliers.order(name) ** 2)
            yield from (slice(own[0], own[-1] + 1) for own in places)

    def variables(self, position: np.ndarray) -> Point:
        return self.model.variables.split(self.base + self.moving.entries(position))

    def point(self, position: np.ndarray, prices: np.ndarray) -> Point:
        return self.variables(position) | self.model.multipliers.split(self.rows.entries(prices))


def _system(model: Model, unknowns: _Unknowns) -> newton.Smooth:
    variables, moving, rows = model.variables, unknowns.moving, unknowns.rows
    by_name = {g.entry.name: (g.expression, g.entry.indices) for g in model.derivation.gradients}
    slopes = [by_name[name] for name in variables.shapes]
    constraints, gradient = model.compile(model.constraints), model.compile(slopes)
    jacobian, hessian = sparse_jacobian(model, model.constraints, variables), _bordered_hessian(model)
    everything = model.compile([(model.derivation.standard.objective, ()), *model.constraints, *slopes])
    ones = model.multipliers.split(np.ones(model.multipliers.size))

    def is_defined(position: np.ndarray) -> bool:
        values = flat(everything(unknowns.variables(position) | ones), model.like)
        values[-variables.size :][unknowns.held] = 0
        return bool(np.isfinite(values).all())

    def curvature(position: np.ndarray, prices: np.ndarray) -> Any:
        whole = hessian(unknowns.point(position, prices))
        wider = moving.bordered(whole.shape[0])
        return wider.of_columns(wider.of(whole))

    return newton.Smooth(
        constraints=lambda x: rows.of(flat(constraints(unknowns.variables(x)), model.like)),
        jacobian=lambda x: rows.of_columns(moving.of(jacobian(unknowns.variables(x)))),
        gradient=lambda *pair: moving.of(flat(gradient(unknowns.point(*pair)), model.like)),
        hessian=curvature,
        defined=is_defined,
        equal=rows.of(model.equalities) != 0,
        is_quadratic=all(is_affine(part, variables.shapes, model.symbols) for part in (*model.constraints, *slopes)),
        matrices=tuple(unknowns.matrices),
    )


def _bordered_hessian(model: Model) -> Callable[[Point], Any]:
    """A sum inside a function, as in a norm, would fill the Hessian. It gets a name and a multiplier, in the border."""
    standard = model.derivation.standard
    function, shifts = _shifted(lagrangian(standard))
    function, sums = _with_named_sums(function, tuple(model.variables.shapes))
    prices = [Entry(f"{name.name}.price", *name.indices) for name, _ in sums]
    function += Add(*(Total(p * (total - name), *name.indices) for p, (name, total) in zip(prices, sums, strict=True)))
    entries = [*(name for name, _ in sums), *prices]
    border = [Quantity(entry.name, tuple(index.size for index in entry.indices), "variable") for entry in entries]
    wider = model.with_standard(replace(standard, quantities=(*standard.quantities, *border)))
    slopes = {name: differentiated((function, ()), name, wider.symbols) for name in wider.variables.shapes}
    hessian = sparse_jacobian(wider, list(slopes.values()), wider.variables)

    def at(point: Point) -> Any:
        point = point | wider.layout(price.name for price in prices).zeros()
        for name, total in shifts + sums:
            point[name.name] = wider.evaluate([(total, name.indices)], point)[0]
        for price, (name, _) in reversed(list(zip(prices, sums, strict=True))):
            point[price.name] = wider.evaluate([slopes[name.name]], point)[0]
        matrix = hessian(point)
        matrix.data[~np.isfinite(matrix.data)] = 0  # an exponential overflows where the logistic loss is straight
        return matrix

    return at


def _shifted(function: Expr) -> tuple[Expr, list[tuple[Entry, Expr]]]:
    """log Σ exp(u) as c + log Σ exp(u - c), with the term's own value for the constant c, so that nothing overflows."""
    terms = sorted((term for term in function.atoms(log) if is_sum_of_exponentials(term.args[0])), key=str)
    shifts = [(Entry(f"#shift{number}", *free_indices(term)), term) for number, term in enumerate(terms)]
    safe = {t: c + log(Total(exp(t.args[0].body.args[0] - c), *t.args[0].indices)) for c, t in shifts}
    return function.xreplace(safe), shifts


@lru_cache(maxsize=256)
def _with_named_sums(function: Expr, variables: tuple[str, ...]) -> tuple[Expr, list[tuple[Entry, Expr]]]:
    """The inner sums come first."""
    sums = list[tuple[Entry, Expr]]()

    def rewritten(node: Expr, is_argument: bool) -> Expr:
        if isinstance(node, Entry | OfMatrix) or not mentions([node], variables):
            return node
        inside = is_argument if node.is_Add or node.is_Mul else not isinstance(node, Total)
        node = node.func(*(rewritten(part, inside) for part in node.args))
        if not (is_argument and isinstance(node, Total)):
            return node
        sums.append((Entry(f"#sum{len(sums)}", *free_indices(node)), node))
        return sums[-1][0]

    return rewritten(function, False), sums
