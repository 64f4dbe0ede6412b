"""Whether a row is true in the context that its role gives it, by exact evaluation at many points."""

from enum import Enum
from functools import cache
from random import Random

import numpy as np

from tests.check.soundness.formulas import Relation, ShapeError, free_indices, instances
from tests.check.soundness.lecture import Lecture, Row
from tests.check.soundness.points import anywhere

# An equation between polynomials fails almost everywhere if it fails at all. An inequality may need a rare corner.
POINTS_FOR_EQUATIONS = 25
POINTS_FOR_INEQUALITIES = 300


class Truth(Enum):
    TRUE = "true"
    FALSE = "false"
    RESCALED = "a Lagrangian with rescaled multipliers, which changes what the later lines should say"
    LOOSER = "a true constraint that leaves the dual problem with too many points"
    MOOT = "vacuous, or true only if an index that nothing binds means every index"


@cache
def _point(stationary, optimum, context, seed):
    random = Random(seed)
    if context == "optimum":
        return optimum(random)
    point = stationary(random, spill=context == "spilt")
    return anywhere(random, point) if context == "anywhere" else point


def points(lecture: Lecture, context: str, count: int = POINTS_FOR_EQUATIONS):
    return (_point(lecture.stationary, lecture.optimum, context, seed) for seed in range(count))


def _claim(row: Row) -> Relation:
    return Relation((row.meaning, row.body), ("=",)) if row.meaning else row.body


def _outcomes(row: Row, point):
    """The claim's truth for each choice of indices that meets the premise."""
    claim, premises = _claim(row), [row.premise] if row.premise else []
    return (claim.value(at) for at in instances(point, claim, *premises) if all(p.value(at) for p in premises))


def holds(row: Row, point) -> bool:
    return all(_outcomes(row, point))


def _everywhere(lecture, row, context):
    count = POINTS_FOR_EQUATIONS if row.meaning and context != "optimum" else POINTS_FOR_INEQUALITIES
    met = False
    for point in points(lecture, context, count):
        for outcome in _outcomes(row, point):
            if not outcome:
                return Truth.FALSE
            met = True
    return Truth.TRUE if met else Truth.MOOT


def _ratio(pairs):
    """The one factor that takes each second value to the first, or None."""
    ratios = {written / correct if correct else None for written, correct in pairs if written or correct}
    return ratios.pop() if len(ratios) == 1 else None


def _lagrangian(lecture, row):
    sample = list(points(lecture, "anywhere"))

    def share(node, name, point):
        return node.value(point) - node.value(point | {name: point[name] * 0})

    scales = {
        name: _ratio((share(row.body, name, point), share(row.meaning, name, point)) for point in sample[:6])
        for name in lecture.multipliers
    }
    if not all(scale and (scale > 0 or name in lecture.signless) for name, scale in scales.items()):
        return Truth.FALSE
    for point in sample:
        if row.body.value(point) != row.meaning.value(point | {name: point[name] * scales[name] for name in scales}):
            return Truth.FALSE
    return Truth.TRUE if set(scales.values()) == {1} else Truth.RESCALED


def _objective(lecture, row):
    scale = _ratio((row.body.value(point), row.meaning.value(point)) for point in points(lecture, "stationary"))
    return Truth.TRUE if scale and np.sign(scale) == (1 if row.sense == "max" else -1) else Truth.FALSE


def _constraint(lecture, original, row):
    if _everywhere(lecture, row, "stationary") is Truth.FALSE:
        return Truth.FALSE
    written = lecture.with_row(original, row).rows("constraint")
    for point in points(lecture, "spilt", POINTS_FOR_INEQUALITIES):
        if not holds(original, point) and all(holds(constraint, point) for constraint in written):
            return Truth.LOOSER
    return Truth.TRUE


def _well_formed(lecture, original, row):
    if row.role in ("lagrangian", "objective"):
        if free_indices(row.body):
            return Truth.FALSE
        return _lagrangian(lecture, row) if row.role == "lagrangian" else _objective(lecture, row)
    if row.role == "constraint":
        return _constraint(lecture, original, row)
    context = {"gradient": "anywhere", "stationarity": "stationary", "chain": "stationary"}.get(row.role, "optimum")
    return _everywhere(lecture, row, context)


def truth(lecture: Lecture, original: Row, row: Row) -> Truth:
    """Of `row`, where it takes the place of `original` in a correct lecture."""
    if row.unclosed:
        return Truth.FALSE
    try:
        result = _well_formed(lecture, original, row)
    except ShapeError:
        return Truth.FALSE
    stray = free_indices(row.body) - free_indices(_claim(original))
    return Truth.MOOT if stray and result is not Truth.FALSE else result
