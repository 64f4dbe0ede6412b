"""The standard form as a conic program with sparse matrices, and Clarabel's answer as variables and multipliers."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import sparse
from sympy import Expr

from derive.algebra.expr import Entry, Total, free_indices
from derive.algebra.lambdify import Output
from derive.algebra.quantity import Quantity
from derive.numeric.epigraphs import ConicForm, Membership, conic_form
from derive.numeric.model import Model, Point, flat
from derive.numeric.sparse_slopes import sparse_jacobian
from derive.numeric.structure import differentiated
from solve.conic import Cones, Conic, by_clarabel
from solve.program import Progress
from solve.scaling import typical

_ATTEMPTS = 3
_CHOICE = "#choice"


def conic_optima(model: Model, progress: Progress) -> Iterator[Point]:
    """Every variable and multiplier, roughly. Then again, if the answer shows that the cones were badly scaled."""
    standard, form = model.derivation.standard, conic_form(model.derivation.standard)
    lifted = model.with_standard(replace(standard, quantities=form.quantities))
    point, units = model.origin(), dict[str, float]()
    for attempt in range(_ATTEMPTS):
        sizes = model.evaluate([(like, free_indices(like)) for _, like in form.units], point)
        used, units = units, {name: typical(size) for (name, _), size in zip(form.units, sizes, strict=True)}
        if attempt and all(0.1 < units[name] / used[name] < 10 for name in units):
            return
        for answer in by_clarabel(_program(replace(lifted, data={**model.data, **units}), form), progress):
            point = {name: own for name, own in lifted.variables.split(answer.point).items() if name in point}
            point |= {name: np.sqrt(np.maximum(point[name], 0)) for name in form.squared}
            if not answer.has_no_optimum:
                yield point | model.multipliers.split(flat(answer.prices[: len(standard.constraints)], model.like))


def _program(model: Model, form: ConicForm) -> Conic:
    origin, slopes = model.variables.zeros(), _slopes(model, form.objective)
    cones = [_cones(model, membership) for membership in form.memberships]
    cones += [cone for bound, quadratic in form.forms for cone in _form_cones(model, bound, quadratic)]
    hessian = sparse_jacobian(model, slopes, model.variables)(origin)
    return Conic(hessian, flat(model.evaluate(slopes, origin), model.like), cones)


def _slopes(model: Model, expression: Expr) -> list[Output]:
    return [differentiated((expression, ()), name, model.symbols) for name in model.variables.shapes]


def _cones(model: Model, membership: Membership) -> Cones:
    outputs = [(part, (*membership.indices, *own)) for part, own in membership.parts]
    origin, count = model.variables.zeros(), model.count((0, membership.indices))
    offsets = model.evaluate(outputs, origin)
    offset = flat(offsets, model.like)
    # The rows come part by part, and are wanted cone by cone.
    by_part = np.split(np.arange(len(offset)), np.cumsum([part.size for part in offsets])[:-1])
    order = np.hstack([rows.reshape(count, -1) for rows in by_part]).ravel()
    matrix = sparse_jacobian(model, outputs, model.variables)(origin)
    return Cones(membership.kind, matrix[order], offset[order], len(order) // count, membership.exponent)


def _form_cones(model: Model, bound: Entry, quadratic: Expr) -> Iterator[Cones]:
    """q(x) ≤ t as ‖(2 R x, s - 1)‖ ≤ s + 1, where q(x) = ‖R x‖² + t - s. Each entry of q has its own R."""
    standard, variables = model.derivation.standard, model.variables
    choice = Quantity(_CHOICE, standard.symbols[bound.name].axes)
    model = model.with_standard(replace(standard, quantities=(*standard.quantities, choice)))
    chosen = Total(Entry(_CHOICE, *bound.indices) * quadratic, *bound.indices)
    hessian, origin = sparse_jacobian(model, _slopes(model, chosen), variables), variables.zeros()
    rest = _cones(model, Membership("nonnegative", bound.indices, ((bound - quadratic, ()),)))
    for number, offset in enumerate(rest.offset):
        picked = (np.arange(len(rest.offset)) == number).reshape(variables.shapes[bound.name])
        whole = hessian(origin | {_CHOICE: picked})
        used = np.unique(whole.indices)
        curvatures, axes = np.linalg.eigh(whole[used][:, used].toarray())
        root = sparse.csr_array((axes * np.sqrt(2 * np.maximum(curvatures, 0))).T)
        row = rest.matrix[[number]]
        matrix = sparse.vstack([row, row, root @ sparse.eye_array(variables.size, format="csr")[used]], format="csr")
        yield Cones("second-order", matrix, np.append([offset + 1, offset - 1], np.zeros(len(used))), len(used) + 2)
