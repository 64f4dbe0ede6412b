"""A solution as text."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from fractions import Fraction
from typing import Any

import numpy as np

from derive.numeric.predict import Prediction
from derive.numeric.result import Result
from derive.report.plain import one_line
from derive.report.solution_records import fraction_text, solution_json

__all__ = ["solution_json", "solution_text"]

_MOST_ENTRIES = 24
_METHODS = {"slsqp": "SLSQP", "smo": "SMO", "clarabel": "Clarabel", "newton": "Newton's method"}


def solution_text(result: Result, prediction: Prediction | None = None) -> str:
    """Long arrays are cut short; the JSON has them whole."""
    sections = [
        [f"{result.status} ({_METHODS[result.method]})", *filter(None, [result.message]), *_setting(result)],
        _witness(result),
        _values(result),
        _variables(result),
        _arrays("Multipliers", result.exact.multipliers if result.exact else result.multipliers),
        _geometry(result),
        _residuals(result),
        _predictions(prediction) if prediction else [],
    ]
    return "\n\n".join("\n".join(lines) for lines in sections if lines) + "\n"


def _setting(result: Result) -> Iterator[str]:
    if column := result.label_column:
        yield one_line(f"Label column: {column.number}" + (f" ({column.name})" if column.name else ""))
    if result.labels and not (result.labels[0] in ("-1", "-1.0") and result.labels[1] in ("1", "+1", "1.0")):
        yield one_line(f"Labels: {result.labels[0]} is -1, {result.labels[1]} is +1")
    if result.classes:
        yield one_line(f"Classes, in order: {', '.join(result.classes)}")
    if kernel := result.kernel:
        parameters = (f"{name} = {float(value):.6g}" for name, value in kernel.parameters.items())
        yield one_line(f"Kernel: {', '.join([kernel.latex if kernel.name == 'custom' else kernel.name, *parameters])}")


def _witness(result: Result) -> list[str]:
    if not (witness := result.witness):
        return []
    if witness.direction:
        return _arrays("Feasible point", witness.variables) + _arrays("Direction", witness.direction)
    lines = ["Witness: the weights of the constraints that are not 0"]
    for name, weights in witness.multipliers.items():
        places = np.argwhere(weights.astype(bool))
        for place in places[:_MOST_ENTRIES]:
            index = f"[{', '.join(map(str, place + 1))}]" if len(place) else ""
            lines.append(f"  {one_line(name)}{index} = {_number(weights[tuple(place)])}")
        lines += [f"  … {len(places):,} in all"] * (len(places) > _MOST_ENTRIES)
    return lines


def _values(result: Result) -> list[str]:
    if result.primal_value is None:
        return []
    primal, dual = (result.exact.value,) * 2 if result.exact else (result.primal_value, result.dual_value)
    return [f"Primal value  {_number(primal, 10)}", f"Dual value    {_number(dual, 10)}"]


def _variables(result: Result) -> list[str]:
    variables = result.exact.variables if result.exact else result.variables
    lines = _arrays("Variables", variables)
    for number, name in enumerate(variables, 1):
        if name in result.intervals:
            low, high = result.intervals[name]
            start, end = "(-∞" if np.isinf(low) else f"[{low:.10g}", "∞)" if np.isinf(high) else f"{high:.10g}]"
            lines[number] += f"    (not unique: every value in {start}, {end} is optimal)"
    return lines


def _geometry(result: Result) -> list[str]:
    lines = []
    if result.support is not None:
        listed = f": samples {_listed([str(k + 1) for k in result.support[:_MOST_ENTRIES]], len(result.support))}"
        lines.append(f"Support vectors  {len(result.support):,}{listed if len(result.support) else ''}")
    if result.margin is not None:
        lines.append(f"Margin           {result.margin:.4g}")
    return lines


def _residuals(result: Result) -> list[str]:
    if result.residuals is None:
        return []
    if result.exact:
        return ["All KKT conditions hold exactly, and the gap is 0."]
    return ["Residuals  " + ", ".join(f"{name} {value:.2g}" for name, value in asdict(result.residuals).items())]


def _predictions(prediction: Prediction) -> list[str]:
    if prediction.soft is None or prediction.labels is None:
        return ["Sample  Prediction", *(f"{k:6}  {value:10.6g}" for k, value in enumerate(prediction.decision, 1))]
    rows = enumerate(zip(prediction.decision, prediction.soft, prediction.labels, strict=True), 1)
    header = f"Sample  {'Decision':>12}  {'Soft':>12}  Label"
    return [header, *(f"{k:6}  {value:12.6g}  {soft:12.6g}  {one_line(label)}" for k, (value, soft, label) in rows)]


def _arrays(title: str, arrays: Mapping[str, np.ndarray]) -> list[str]:
    return [title, *(f"  {one_line(name)} = {_array(array)}" for name, array in arrays.items())] if arrays else []


def _array(array: Any) -> str:
    array = np.asarray(array)
    if not array.ndim:
        return _number(array[()])
    return f"({_listed([_array(part) for part in array[:_MOST_ENTRIES]], len(array))})"


def _listed(first: list[str], count: int) -> str:
    return ", ".join(first if count <= len(first) else [*first[:8], f"… {count:,} in all"])


def _number(number: Any, digits: int = 7) -> str:
    return fraction_text(number) if isinstance(number, Fraction) else f"{number:.{digits}g}"
