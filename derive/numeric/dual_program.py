"""The derived dual as a Program: its lambdified objective and derivatives, and its constraints sorted by kind."""

from collections.abc import Callable
from functools import cache

import numpy as np

from derive.algebra.expr import Compare
from derive.algebra.lambdify import Output
from derive.duality.derivation import Dual
from derive.numeric.model import Layout, Model, flat
from derive.numeric.structure import at_most_zero, differentiated, is_affine, lone_entry, mentions
from solve.arithmetic import zeros
from solve.program import Curved, Program, Region

MOST_MATRIX_ENTRIES = 5_000_000


def dual_of(model: Model) -> tuple[Dual, Layout]:
    dual = model.derivation.dual
    assert dual is not None
    return dual, model.layout(dual.multipliers)


def _slopes(model: Model) -> list[Output]:
    dual, layout = dual_of(model)
    return [differentiated((-dual.objective, ()), name, model.symbols) for name in layout.shapes]


def is_quadratic(model: Model) -> bool:
    """Whether the dual is a linear or quadratic program."""
    dual, _ = dual_of(model)
    if model.has_matrices:
        return False
    parts = [*_slopes(model), *map(at_most_zero, dual.constraints)]
    return all(is_affine(part, dual.multipliers, model.symbols) for part in parts)


def dual_program(model: Model) -> Program:
    """Minimise the negated dual objective."""
    dual, layout = dual_of(model)
    objective, gradient = model.compile([(-dual.objective, ())]), model.compile(_slopes(model))
    relations = map(at_most_zero, dual.constraints)
    bent = [output for output in relations if not is_affine(output, dual.multipliers, model.symbols)]
    axes = {axis for name in dual.multipliers for axis in model.derivation.standard.symbols[name].axes}
    squares = [q.name for q in model.symbols if q.role == "data" and len(q.axes) > 1 and set(q.axes) <= axes]
    return Program(
        objective=lambda vector: objective(layout.split(vector))[0],
        gradient=lambda vector: flat(gradient(layout.split(vector)), model.like),
        region=_region(model, layout),
        hessian=_hessian(model, layout) if is_quadratic(model) else None,
        factored=not mentions([dual.objective], squares),
        curved=_curved(model, layout, bent) if bent else None,
    )


def _curved(model: Model, layout: Layout, outputs: list[Output]) -> Curved:
    values, jacobian = model.compile(outputs), model.jacobian(outputs, layout)
    return Curved(lambda z: flat(values(layout.split(z)), model.like), lambda z: jacobian(layout.split(z)))


def dual_bounds(model: Model) -> Region:
    """The dual's constraints on single multipliers, without the others."""
    return _bounds(model, dual_of(model)[1])[0]


def dual_size(model: Model) -> tuple[int, int]:
    """How many multipliers it has, and how many affine constraints besides bounds."""
    _, layout = dual_of(model)
    return layout.size, sum(model.count(output) for output, _ in _bounds(model, layout)[1])


def fits_in_arrays(model: Model) -> bool:
    """Whether the full matrices of `dual_program` are of a modest size."""
    size, rows = dual_size(model)
    has_matrix = any(len(shape) > 1 for shape in dual_of(model)[1].shapes.values())
    return size * max(rows if rows > 2 else 0, size * has_matrix) <= MOST_MATRIX_ENTRIES


def _bounds(model: Model, layout: Layout) -> tuple[Region, list[tuple[Output, bool]]]:
    """The box, and the other affine constraints, each with whether it is an equality."""
    dual, _ = dual_of(model)
    upper = np.full(layout.size, np.inf, dtype=model.like.dtype)
    lower = -upper
    general = []
    for output, equal in ((at_most_zero(c), c.sign == "=") for c in dual.constraints if isinstance(c, Compare)):
        if not is_affine(output, dual.multipliers, model.symbols):
            continue
        bound = _as_bounds(model, layout, output)
        if bound is None:
            general.append((output, equal))
            continue
        places, weights, ends = bound
        for side, chosen, tighter in ((upper, weights > 0, np.minimum), (lower, weights < 0, np.maximum)):
            at, end = places[chosen | equal], ends[chosen | equal]
            side[at] = tighter(np.where(abs(side[at]) == np.inf, end, side[at]), end)
    return Region(lower, upper, zeros((0, layout.size), model.like), model.like, np.zeros(0, dtype=bool)), general


def _region(model: Model, layout: Layout) -> Region:
    (box, general), origin = _bounds(model, layout), layout.zeros()
    outputs = [output for output, _ in general]
    counts = np.array([model.count(output) for output in outputs], dtype=int)
    limits = -flat(model.evaluate(outputs, origin), model.like)
    equalities = np.repeat(np.array([equal for _, equal in general], dtype=bool), counts)
    return Region(box.lower, box.upper, model.jacobian(outputs, layout)(origin), limits, equalities)


def _as_bounds(model: Model, layout: Layout, output: Output) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
    """For a constraint on single entries: their places, their coefficients, and the values at which it is tight."""
    names = [name for name in layout.shapes if mentions(output[:1], [name])]
    lone = lone_entry(output, names[0], model.symbols) if len(names) == 1 else None
    if lone is None or len(lone[0].indices) != len(output[1]):
        return None
    entry, slope = lone
    pair = model.evaluate([(output[0], entry.indices), (slope[0], entry.indices)], layout.zeros())
    offsets, weights = map(np.ravel, pair)
    if not weights.astype(bool).all():
        return None
    return np.arange(layout.size)[layout.spans[entry.name]], weights, 0 - offsets / weights


def _hessian(model: Model, layout: Layout) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    slopes = dict(zip(layout.shapes, _slopes(model), strict=True))
    if any(len(shape) > 1 for shape in layout.shapes.values()):
        whole = cache(lambda: model.jacobian(list(slopes.values()), layout)({}))
        return lambda rows, columns: whole()[np.ix_(rows, columns)]
    second = {(a, b): differentiated(slopes[a], b, model.symbols) for a in slopes for b in slopes}
    blocks = {pair: model.compile([output], picked=output[1]) for pair, output in second.items() if output[0] != 0}

    def parts(numbers: np.ndarray) -> dict[str, slice]:
        return {name: slice(*numbers.searchsorted([span.start, span.stop])) for name, span in layout.spans.items()}

    def hessian(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        if len(blocks) == len(slopes) == 1 and all(layout.shapes.values()):
            return next(iter(blocks.values()))({}, rows, columns)[0]
        matrix, down, across = zeros((len(rows), len(columns)), model.like), parts(rows), parts(columns)
        for (a, b), block in blocks.items():
            target = matrix[down[a], across[b]]
            places = ((a, rows[down[a]]), (b, columns[across[b]]))
            picks = [numbers - layout.spans[name].start for name, numbers in places if layout.shapes[name]]
            if target.size:
                target[:] = block({}, *picks)[0].reshape(target.shape)
        return matrix

    return hessian
