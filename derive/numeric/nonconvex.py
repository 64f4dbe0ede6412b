"""The dual of a quadratic problem that is not convex, as a semidefinite program. Its own multiplier suggests points."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from derive.numeric.conic_program import slopes_of
from derive.numeric.model import Model, Point, flat
from derive.numeric.structure import is_affine
from solve.conic import MOST_ORDER, Cones, Conic, by_clarabel
from solve.program import Progress, TooLarge


def semidefinite_dual_optima(model: Model, progress: Progress) -> Iterator[Point]:
    """Maximise a level that L(x, λ) - level is at least zero for: its matrix in (x, 1) is semidefinite."""
    variables, multipliers, lagrangian = model.variables, model.multipliers, model.derivation.lagrangian
    slopes, order = slopes_of(model, lagrangian), variables.size + 1
    if model.matrix_inequalities or not all(is_affine(slope, variables.shapes, model.symbols) for slope in slopes):
        return
    if variables.size > MOST_ORDER:
        raise TooLarge("Clarabel", "variables in a problem that is not convex", variables.size, MOST_ORDER)
    hessian, border = model.jacobian(slopes, variables), model.compile([*slopes, (2 * lagrangian, ())])

    def form(prices: np.ndarray) -> np.ndarray:
        point, matrix = variables.zeros() | multipliers.split(prices), np.zeros((order, order))
        matrix[:-1, :-1] = hessian(point)
        matrix[-1] = matrix[:, -1] = flat(border(point), model.like)
        return matrix.ravel() / 2

    constant, level = form(np.zeros(multipliers.size)), -np.eye(1, order**2, order**2 - 1)
    columns = [*(form(unit)[None] - constant for unit in np.eye(multipliers.size)), level]
    matrix = sparse.vstack(list(map(sparse.csr_array, columns))).T.tocsr()
    cones, signed = [Cones("semidefinite", matrix, constant, order**2, order=order)], np.flatnonzero(~model.equalities)
    if len(signed):
        cones.append(Cones("nonnegative", sparse.eye_array(len(columns), format="csr")[signed], 0.0 * signed))
    program = Conic(sparse.csr_array((len(columns),) * 2), -np.eye(len(columns))[-1], cones)
    for answer in (answer for answer in by_clarabel(program, progress) if not answer.has_no_optimum):
        moments = answer.prices[0].reshape(order, order)
        values, axes = np.linalg.eigh(moments[:-1, :-1])
        longest = axes[:, -1] * np.sqrt(max(values[-1], 0)) * (-1 if axes[:, -1] @ moments[-1, :-1] < 0 else 1)
        for position in (longest, moments[-1, :-1]):
            yield variables.split(position) | multipliers.split(answer.point[:-1])
