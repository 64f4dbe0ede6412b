"""Whether a convex problem has a point strictly inside its curved constraints, by solving for the deepest one."""

from dataclasses import replace

import numpy as np

from derive.algebra.expr import Array, Compare, Delta, Entry, Within
from derive.algebra.quantity import Quantity
from derive.duality.convexity import radii
from derive.duality.dualise import dualise
from derive.duality.problem import Constraint, Problem
from derive.duality.scope import Scope
from derive.numeric.model import Model, flat
from derive.numeric.primal_dual import PrimalDual
from derive.numeric.residuals import Judged
from derive.numeric.structure import is_affine
from solve.program import Progress
from solve.scaling import typical
from solve.solution import TOLERANCE

_LEVEL, _UNIT = Entry("#level"), Entry("#unit")


def slater_failure(model: Model, progress: Progress) -> str:
    """A sentence that says how Slater's condition fails. It is empty unless that was shown."""
    standard = model.derivation.standard
    if model.derivation.strength.kind != "slater" or radii(Scope(standard)):
        return ""
    curved = [
        output
        for name, output in zip(model.multipliers.shapes, model.constraints, strict=True)
        if name in model.matrix_inequalities or not is_affine(output, model.variables.shapes, model.symbols)
    ]
    loosened = [
        Constraint(_loosened(c) if (c.expression, c.indices) in curved else c.relation) for c in standard.constraints
    ]
    kept = (quantity for quantity in standard.quantities if quantity.role != "multiplier")
    quantities = (*kept, Quantity(_LEVEL.name, role="variable"), Quantity(_UNIT.name))
    deepest = Problem("min", _LEVEL, (*loosened, Constraint(Compare(2 * _LEVEL, ">=", 1))), quantities)
    sizes = flat((sums.sizes for sums in model.sums(curved, model.variables.zeros())), model.like)
    data = {**model.data, _UNIT.name: np.asarray(typical(sizes))}
    candidates = PrimalDual(replace(model, derivation=dualise(deepest), data=data), None, progress).from_scratch()
    level = next((verdict.primal for _, verdict in candidates if _is_telling(verdict)), 0)
    if level > 1 + 100 * TOLERANCE:
        miss = (level - 1) * data[_UNIT.name]
        return f"In floating point the constraints cannot all be met: one is always violated by {miss:.3g} or more."
    if level > 1 - TOLERANCE:
        which = "matrix inequalities and curved constraints" if model.matrix_inequalities else "curved constraints"
        return f"Slater's condition fails: no point meets the {which} strictly, so multipliers need not exist."
    return ""


def _is_telling(verdict: Judged) -> bool:
    """A wide miss needs fewer digits, which a degenerate matrix inequality may not give."""
    return verdict.residuals.small or verdict.residuals.worst < 1e-4 * min(verdict.primal - 1, 1)


def _loosened(constraint: Constraint) -> Compare | Within:
    """The level is 1 where the constraint just holds, since residuals are relative and could not confirm a 0."""
    relation, room = constraint.relation, _UNIT * (_LEVEL - 1)
    if isinstance(relation, Within):
        matrix = relation.array
        return Within(Array(matrix.body + room * Delta(*matrix.indices), *matrix.indices), relation.cone)
    return Compare(constraint.expression, "<=", room)
