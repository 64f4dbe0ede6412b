"""The KKT conditions of the standard form, for Newton's method."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from sympy import Add, Expr, Pow

from derive.algebra.expr import Entry, Total, free_indices
from derive.algebra.quantity import Quantity
from derive.duality.standard import lagrangian
from derive.numeric.model import Model, Point, flat
from derive.numeric.sparse_slopes import sparse_jacobian
from derive.numeric.structure import differentiated, is_affine, mentions
from solve import newton
from solve.program import Progress


def refinements(model: Model, guess: Point, progress: Progress) -> Iterator[Point]:
    """Ever better variables and multipliers, for the caller to judge."""
    variables, multipliers = model.variables, model.multipliers
    start = variables.join(guess), multipliers.join(guess)
    for position, prices in newton.refinements(_system(model), *start, progress):
        yield variables.split(position) | multipliers.split(prices)


def under_norms(model: Model) -> list[str]:
    """The variables that may end at a kink, where an unsquared norm has no gradient."""
    derivation = model.derivation
    roots = [power for power in derivation.lagrangian.atoms(Pow) if not power.exp.is_Integer]
    names = model.variables.shapes if derivation.dual and len(derivation.standard.variables) > 1 else ()
    return [name for name in names if mentions(roots, [name])]


def held_at_zero(model: Model, name: str) -> Model:
    """That variable's stationarity goes unchecked. A zero gap to a feasible point of the dual proves optimality."""
    derivation, standard = model.derivation, model.derivation.standard
    quantities = tuple(replace(q, role="data") if q.name == name else q for q in standard.quantities)
    pinned = replace(
        derivation,
        standard=replace(standard, quantities=quantities),
        gradients=tuple(gradient for gradient in derivation.gradients if gradient.entry.name != name),
        strength=replace(derivation.strength, kind="weak"),
    )
    return Model(pinned, {**model.data, **model.layout([name]).zeros()})


def _system(model: Model) -> newton.Smooth:
    variables, multipliers = model.variables, model.multipliers
    by_name = {g.entry.name: (g.expression, g.entry.indices) for g in model.derivation.gradients}
    slopes = [by_name[name] for name in variables.shapes]
    constraints, gradient = model.compile(model.constraints), model.compile(slopes)
    jacobian, hessian = sparse_jacobian(model, model.constraints, variables), _bordered_hessian(model)
    everything = model.compile([(model.derivation.standard.objective, ()), *model.constraints, *slopes])

    def at(position: np.ndarray, prices: np.ndarray) -> Point:
        return variables.split(position) | multipliers.split(prices)

    return newton.Smooth(
        constraints=lambda x: flat(constraints(variables.split(x)), model.like),
        jacobian=lambda x: jacobian(variables.split(x)),
        gradient=lambda *pair: flat(gradient(at(*pair)), model.like),
        hessian=lambda *pair: hessian(at(*pair)),
        defined=lambda x: bool(np.isfinite(flat(everything(at(x, np.ones(multipliers.size))), model.like)).all()),
        equal=model.equalities,
        is_quadratic=all(is_affine(part, variables.shapes, model.symbols) for part in (*model.constraints, *slopes)),
    )


def _bordered_hessian(model: Model) -> Callable[[Point], Any]:
    """A sum inside a function, as in a norm, would fill the Hessian. It gets a name and a multiplier, in the border."""
    standard = model.derivation.standard
    function, sums = _with_named_sums(lagrangian(standard), tuple(model.variables.shapes))
    prices = [Entry(f"{name.name}.price", *name.indices) for name, _ in sums]
    function += Add(*(Total(p * (total - name), *name.indices) for p, (name, total) in zip(prices, sums, strict=True)))
    entries = [*(name for name, _ in sums), *prices]
    border = [Quantity(entry.name, tuple(index.size for index in entry.indices), "variable") for entry in entries]
    wider = model.with_standard(replace(standard, quantities=(*standard.quantities, *border)))
    slopes = {name: differentiated((function, ()), name, wider.symbols) for name in wider.variables.shapes}
    hessian = sparse_jacobian(wider, list(slopes.values()), wider.variables)

    def at(point: Point) -> Any:
        point = point | wider.layout(price.name for price in prices).zeros()
        for name, total in sums:
            point[name.name] = wider.evaluate([(total, name.indices)], point)[0]
        for price, (name, _) in reversed(list(zip(prices, sums, strict=True))):
            point[price.name] = wider.evaluate([slopes[name.name]], point)[0]
        matrix = hessian(point)
        matrix.data[~np.isfinite(matrix.data)] = 0  # an exponential overflows where the logistic loss is straight
        return matrix

    return at


@lru_cache(maxsize=256)
def _with_named_sums(function: Expr, variables: tuple[str, ...]) -> tuple[Expr, list[tuple[Entry, Expr]]]:
    """The inner sums come first."""
    sums = list[tuple[Entry, Expr]]()

    def rewritten(node: Expr, is_argument: bool) -> Expr:
        if isinstance(node, Entry) or not mentions([node], variables):
            return node
        inside = is_argument if node.is_Add or node.is_Mul else not isinstance(node, Total)
        node = node.func(*(rewritten(part, inside) for part in node.args))
        if not (is_argument and isinstance(node, Total)):
            return node
        sums.append((Entry(f"#sum{len(sums)}", *free_indices(node)), node))
        return sums[-1][0]

    return rewritten(function, False), sums
