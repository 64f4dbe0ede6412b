"""Proofs in fractions that a problem with norms or matrix inequalities has no optimum."""

from dataclasses import replace

import numpy as np
from sympy import Expr, S

from derive.numeric.conic_program import cones_of, slopes_of
from derive.numeric.epigraphs import Membership, NoCone, conic_form
from derive.numeric.model import Model, Point, flat
from derive.numeric.result import Witness
from derive.numeric.sparse_slopes import jacobian_entries
from derive.numeric.structure import is_rational
from solve.arithmetic import fractions, zeros
from solve.conic import Cones
from solve.interior import EXACT_KINDS, contradiction, exact_point, falling
from solve.program import Progress

_POLYHEDRAL = {"zero", "nonnegative"}


def conic_infeasibility(model: Model, progress: Progress) -> Witness | None:
    """Weights under which the constraints add up to something positive everywhere. Other cones get no weight."""
    found = _exact_cones(model, S.Zero)
    if found is None or {own.kind for own in found[2] if own} <= _POLYHEDRAL:
        return None
    cones, multipliers = found[2], model.multipliers
    weights = contradiction([own for own in cones if own], progress)
    if weights is None:
        return None
    given = [weights.pop(0) if own else None for own in cones]
    vector = zeros(multipliers.size, model.like)
    for span, own in zip(multipliers.spans.values(), given, strict=False):
        vector[span] = vector[span] if own is None else own
    point = multipliers.symmetrised(multipliers.split(vector))
    return Witness(multipliers=_scaled(point)) if multipliers.join(point).astype(bool).any() else None


def conic_unboundedness(model: Model, progress: Progress) -> Witness | None:
    """A feasible point, and a direction that stays in every cone and along which the objective is a falling line."""
    standard = model.derivation.standard
    found = (
        None if any(variable.definite for variable in standard.variables) else _exact_cones(model, standard.objective)
    )
    if found is None:
        return None
    lifted, objective, cones = found[0], found[1], [own for own in found[2] if own]
    form = conic_form(standard)
    if len(cones) < len(found[2]) or form.forms or form.squared or not is_rational(objective):
        return None
    if not model.has_matrices and {own.kind for own in cones} <= _POLYHEDRAL:
        return None
    slopes, origin = slopes_of(lifted, objective), lifted.variables.zeros()
    cost = flat(lifted.evaluate(slopes, origin), model.like)
    straight = Cones("zero", jacobian_entries(lifted, slopes, lifted.variables)(origin), 0 * cost)
    ray = exact_point([*(replace(own, offset=0 * own.offset) for own in cones), straight, falling(cost)], progress)
    start = None if ray is None else exact_point(cones, progress) if cones else 0 * ray
    if ray is None or start is None:
        return None
    point, direction = (
        {name: own for name, own in lifted.variables.symmetrised(lifted.variables.split(v)).items() if name[0] != "#"}
        for v in (start, ray)
    )
    return Witness(variables={name: fractions(own) for name, own in point.items()}, direction=_scaled(direction))


def _exact_cones(model: Model, objective: Expr) -> tuple[Model, Expr, list[Cones | None]] | None:
    """The conic form with this objective: its model, its objective, and each cone that fractions can hold."""
    standard = model.derivation.standard
    try:
        form = conic_form(replace(standard, objective=objective))
    except NoCone:
        return None
    lifted = model.with_standard(replace(standard, quantities=form.quantities))
    ones = {unit: S.One for unit, _ in form.units}

    def exactly(membership: Membership) -> Cones | None:
        parts = tuple((part.xreplace(ones), own) for part, own in membership.parts)
        is_exact = membership.kind in EXACT_KINDS and all(is_rational(part) for part, _ in parts)
        return cones_of(lifted, replace(membership, parts=parts)) if is_exact else None

    return lifted, form.objective.xreplace(ones), list(map(exactly, form.memberships))


def _scaled(point: Point) -> Point:
    largest = max(np.abs(np.ravel(array)).max() for array in point.values())
    return {name: fractions(array / largest) for name, array in point.items()}
