"""What must hold when a kernel stands in for the inner product."""

from fractions import Fraction

import numpy as np

from derive.algebra.lambdify import vectorise
from derive.duality.kernel_features import FeatureMap, feature_map
from derive.errors import InputError
from derive.numeric.kernel_mercer import mercer
from derive.numeric.kernels import Kernel
from derive.numeric.predict import predict
from derive.properties.outcome import Failure, Outcome
from derive.properties.trial import Property, Trial, require, require_equal

_LONGEST_SHOWN = 15
_MOST_SOLVED = 200


def mercer_outcome(kernel: Kernel) -> tuple[Outcome, str]:
    """Mercer's condition as a property, and a sentence on the ground for its verdict."""
    found = mercer(kernel)
    failure = None
    if found.witness:
        points = [[float(t) for t in point] for point in found.witness.points]
        failure = Failure(found.reason, {"points": points, "gram": found.witness.gram, "vector": found.witness.vector})
    statement = "every Gram matrix is symmetric and positive semidefinite"
    note = "" if failure else f"Mercer's condition is {found.verdict}: {found.reason}."
    return Outcome("mercer", statement, max(found.matrices, 1), failure), note


def feature_note(kernel: Kernel) -> str:
    """The feature map in the plane, for a polynomial kernel."""
    if kernel.name != "poly" or not (found := _features(kernel, 2)):
        return ""
    listed = f"Φ(x) = ({', '.join(map(str, found.features))})" if found.dimension <= _LONGEST_SHOWN else "Φ"
    gamma = kernel.parameters["gamma"]
    return f"In the plane, with gamma = {gamma}, {listed} has {found.formula} = {found.dimension} features."


def kernel_properties(kernel: Kernel, *, predicts: bool) -> list[Property]:
    found = []
    if kernel.name in ("linear", "poly"):
        says = "Φ(x)·Φ(x') expands to K(x, x'), and the problem on Φ(x) has the same value"
        found.append(Property("feature-map", says, _same_as_features))
    if predicts:
        says = "the support vectors alone give the decision function at a new point"
        found.append(Property("prediction", says, _prediction))
    return found


def _features(kernel: Kernel, dimension: int) -> FeatureMap | None:
    given = {"degree": Fraction(1), "coef0": Fraction(0), "gamma": Fraction(1), **kernel.parameters}
    try:
        return feature_map(dimension, int(given["degree"]), given["coef0"], given["gamma"])
    except InputError:
        return None  # too long to write out


def _same_as_features(trial: Trial) -> bool:
    assert trial.choice is not None
    name = trial.choice.form.samples
    samples = trial.given[name]
    found = _features(trial.kernel, samples.shape[1])
    if found is None or found.dimension > _MOST_SOLVED:
        return False
    require(found.proved, f"the feature map of dimension {found.formula} does not expand to the kernel")
    mapped = np.sqrt(np.array(found.weights, dtype=float)) * np.prod(samples[:, None, :] ** found.exponents, axis=2)
    require_equal(mapped @ mapped.T, trial.given[trial.choice.form.gram.name], "Φ(x)·Φ(x') and K differ")
    plain = Trial(trial.derivation, {**trial.data, name: mapped.tolist()}).result
    if plain.status != "optimal":
        return False  # rounding the square roots can break an exact tie
    values = np.array([plain.primal_value, trial.result.primal_value], dtype=float)
    require_equal(values[0], values[1], "the values on Φ(x) and with the kernel differ", trial.scale)
    return True


def _prediction(trial: Trial) -> bool:
    assert trial.choice is not None
    form, samples = trial.choice.form, trial.given[trial.choice.form.samples]
    point = trial.random("point").uniform(0.5, 2, (1, samples.shape[1]))
    row = trial.kernel.block(point, samples)[0]
    values = trial.optimum | {form.cross.name: row, form.own.name: trial.kernel.diagonal(point)[0]}
    derived = vectorise(form.decision, form.quantities)(values)
    scale = trial.scale * (1 + float(np.abs(row).max()))
    require_equal(predict(trial.result, point).decision[0], derived, "the prediction and the formula differ", scale)
    return True
