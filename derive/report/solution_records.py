"""A solution as JSON."""

from collections.abc import Mapping
from dataclasses import asdict
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq

from derive.numeric.predict import Prediction
from derive.numeric.result import Result, Witness


def solution_json(result: Result, prediction: Prediction | None = None) -> dict[str, Any]:
    """Samples count from 1. A number that is infinite or undefined is null, and a fraction is a string."""
    exact, kernel = result.exact, result.kernel
    return {
        "status": result.status,
        "method": result.method,
        "message": result.message,
        "primal_value": _plain(result.primal_value),
        "dual_value": _plain(result.dual_value),
        "variables": _named(result.variables),
        "multipliers": _named(result.multipliers),
        "residuals": result.residuals and asdict(result.residuals),
        "intervals": _named(result.intervals),
        "support_vectors": None if result.support is None else (result.support + 1).tolist(),
        "margin": _plain(result.margin),
        "labels": result.labels and dict(zip(("-1", "+1"), result.labels, strict=True)),
        "classes": list(result.classes),
        "label_column": result.label_column and asdict(result.label_column),
        "notices": list(result.notices),
        "kernel": kernel and {"name": kernel.name, "parameters": {k: float(v) for k, v in kernel.parameters.items()}},
        "witness": result.witness and _witness(result.witness),
        "exact": exact
        and {
            "primal_value": _plain(exact.value),
            "variables": _named(exact.variables),
            "multipliers": _named(exact.multipliers),
        },
        "prediction": prediction
        and {
            "decision": _plain(prediction.decision),
            "hard": _plain(prediction.hard),
            "soft": _plain(prediction.soft),
            "labels": prediction.labels and list(prediction.labels),
        },
    }


def fraction_text(number: Fraction) -> str:
    """Python refuses to print an integer of more than 4,300 digits, and FLINT does not."""
    small = max(abs(number.numerator), number.denominator).bit_length() < 2000
    return str(number if small else fmpq(number.numerator, number.denominator))


def _witness(witness: Witness) -> dict[str, Any]:
    if witness.direction:
        return {"variables": _named(witness.variables), "direction": _named(witness.direction)}
    return {"multipliers": _named(witness.multipliers), "point": _plain(witness.point)}


def _named(arrays: Mapping[str, Any]) -> dict[str, Any]:
    return {name: _plain(array) for name, array in arrays.items()}


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        if value.dtype != object and np.isfinite(value).all():
            return value.tolist()
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [_plain(part) for part in value]
    if isinstance(value, Fraction):
        return fraction_text(value)
    return None if isinstance(value, float) and not np.isfinite(value) else value
