"""The standard form as a conic program with sparse matrices, and Clarabel's answer as variables and multipliers."""

from collections.abc import Iterator
from dataclasses import replace
from math import isqrt
from typing import Any

import numpy as np
from scipy import sparse
from sympy import Add, Expr

from derive.algebra.expr import Entry, Total, free_indices
from derive.algebra.lambdify import Output
from derive.algebra.quantity import Quantity
from derive.duality.scope import Scope
from derive.numeric.epigraphs import ConicForm, Membership, conic_form
from derive.numeric.model import Layout, Model, Point, flat
from derive.numeric.sparse_slopes import jacobian_entries, sparse_jacobian
from derive.numeric.structure import differentiated
from solve.arithmetic import or_one
from solve.conic import Cones, Conic, by_clarabel
from solve.program import Progress
from solve.scaling import balance, typical
from solve.semidefinite import packing

_ATTEMPTS = 3
_CHOICE = "#choice"


def conic_optima(model: Model, progress: Progress) -> Iterator[Point]:
    """Every variable and multiplier, roughly. Then again, if the answer shows that the cones were badly scaled."""
    standard, form = model.derivation.standard, conic_form(model.derivation.standard)
    lifted = model.with_standard(replace(standard, quantities=form.quantities))
    point, units = model.origin(), Point()
    if any(unit.indices for unit, _ in form.units):
        point |= _likely_sizes(model)
    for attempt in range(_ATTEMPTS):
        used, units = units, {unit.name: _size(model, point, unit, like) for unit, like in form.units}
        if attempt and all(np.all(np.abs(np.log10(units[name] / used[name])) < 1) for name in units):
            return
        for answer in by_clarabel(_program(replace(lifted, data={**model.data, **units}), form), progress):
            point = {name: own for name, own in lifted.variables.split(answer.point).items() if name in point}
            point |= {name: np.sqrt(np.maximum(point[name], 0)) for name in form.squared}
            if not answer.has_no_optimum:
                yield point | model.multipliers.split(flat(answer.prices[: len(standard.constraints)], model.like))


def _likely_sizes(model: Model) -> Point:
    """For the matrices under log det, which has no scale of its own: the sizes that suit the other terms."""
    variables, scope = model.variables, Scope(model.derivation.standard)
    formulas = [(scope.problem.objective, ()), *model.constraints]
    affine = [
        (Add(*(term.expression for term in scope.terms(formula) if scope.is_affine(term.core))), axes)
        for formula, axes in formulas
    ]
    offset = flat(model.evaluate(affine, variables.zeros()), model.like)
    offset[0] = 1  # what a factor of e in the determinant is worth
    matrix = sparse_jacobian(model, affine, variables)(variables.zeros())
    _, columns = balance(sparse.hstack([matrix, sparse.csr_array(offset[:, None])], "csr"))
    sizes = variables.split(columns[:-1] / columns[-1])
    return {name: sizes[name] for name in variables.symmetric}


def _size(model: Model, point: Point, unit: Entry, like: Expr) -> np.ndarray:
    (values,) = model.evaluate([(like, unit.indices or free_indices(like))], point)
    return or_one(np.abs(values)) if unit.indices else np.asarray(typical(values))


def _program(model: Model, form: ConicForm) -> Conic:
    origin, slopes = model.variables.zeros(), slopes_of(model, form.objective)
    cones, multipliers = [cones_of(model, membership) for membership in form.memberships], model.multipliers
    for number, name in enumerate(multipliers.shapes):
        cones[number] = replace(cones[number], order=multipliers.order(name))
    cones += [cone for bound, quadratic in form.forms for cone in _form_cones(model, bound, quadratic)]
    hessian = sparse_jacobian(model, slopes, model.variables)(origin)
    basis = packing_of(model.variables) if model.variables.symmetric else None
    return Conic(hessian, flat(model.evaluate(slopes, origin), model.like), cones, basis)


def packing_of(layout: Layout) -> Any:
    """Orthonormal columns that span the layout's vectors, in which some arrays are symmetric."""
    blocks = [packing(span.stop - span.start, layout.order(name)) for name, span in layout.spans.items()]
    return sparse.block_diag([sparse.csr_array((0, 0)), *blocks], format="csr")


def slopes_of(model: Model, expression: Expr) -> list[Output]:
    return [differentiated((expression, ()), name, model.symbols) for name in model.variables.shapes]


def cones_of(model: Model, membership: Membership) -> Cones:
    """In fractions the matrix is given as its Entries."""
    outputs = [(part, (*membership.indices, *own)) for part, own in membership.parts]
    origin, count = model.variables.zeros(), model.count((0, membership.indices))
    offsets = model.evaluate(outputs, origin)
    offset = flat(offsets, model.like)
    # The rows come part by part, and are wanted cone by cone.
    by_part = np.split(np.arange(len(offset)), np.cumsum([part.size for part in offsets])[:-1])
    order, side = 0, isqrt(len(by_part))
    if membership.kind == "semidefinite":
        blocks = [rows.reshape(count, *part.shape[-2:]) for rows, part in zip(by_part, offsets, strict=True)]
        by_part = [np.block([blocks[first : first + side] for first in range(0, len(blocks), side)])]
        order = by_part[0].shape[-1]
    by_cone = np.hstack([rows.reshape(count, -1) for rows in by_part]).ravel()
    entries = jacobian_entries(model, outputs, model.variables)(origin)
    entries = replace(entries, rows=np.argsort(by_cone)[entries.rows])
    matrix = entries if model.exact else entries.in_floats()
    return Cones(membership.kind, matrix, offset[by_cone], len(by_cone) // count, membership.exponent, order)


def _form_cones(model: Model, bound: Entry, quadratic: Expr) -> Iterator[Cones]:
    """q(x) ≤ t as ‖(2 R x, s - 1)‖ ≤ s + 1, where q(x) = ‖R x‖² + t - s. Each entry of q has its own R."""
    standard, variables = model.derivation.standard, model.variables
    choice = Quantity(_CHOICE, standard.symbols[bound.name].axes)
    model = model.with_standard(replace(standard, quantities=(*standard.quantities, choice)))
    chosen = Total(Entry(_CHOICE, *bound.indices) * quadratic, *bound.indices)
    hessian, origin = sparse_jacobian(model, slopes_of(model, chosen), variables), variables.zeros()
    rest = cones_of(model, Membership("nonnegative", bound.indices, ((bound - quadratic, ()),)))
    for number, offset in enumerate(rest.offset):
        picked = (np.arange(len(rest.offset)) == number).reshape(variables.shapes[bound.name])
        whole = hessian(origin | {_CHOICE: picked})
        used = np.unique(whole.indices)
        curvatures, axes = np.linalg.eigh(whole[used][:, used].toarray())
        root = sparse.csr_array((axes * np.sqrt(2 * np.maximum(curvatures, 0))).T)
        row = rest.matrix[[number]]
        matrix = sparse.vstack([row, row, root @ sparse.eye_array(variables.size, format="csr")[used]], format="csr")
        yield Cones("second-order", matrix, np.append([offset + 1, offset - 1], np.zeros(len(used))), len(used) + 2)
