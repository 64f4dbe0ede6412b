"""The sections that rest on data: the solution, its residuals and the property runs."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict
from typing import Any

import numpy as np

from derive.algebra.printing import Printer, plain
from derive.duality.derivation import Derivation
from derive.errors import InputError
from derive.numeric.bind import Data
from derive.numeric.result import Result
from derive.numeric.run import solve_dual
from derive.properties.outcome import Verification
from derive.report.derivation.formulas import sentence
from derive.report.derivation.numbers import array, denoised, number
from derive.report.derivation.outline import Block, Paragraph, Section, Table, Verbatim
from derive.report.plots.fit import fit_of
from derive.report.plots.gap import gap_plot
from derive.report.plots.samples import samples_plot
from solve.solution import TOLERANCE

_MOST_EXACT = 120  # multipliers
_MOST_SAMPLES = 20
_MOST_FEATURES = 4
_ROLES = ("data", "variable", "multiplier")
_RESIDUALS = {
    "gap": "Duality gap",
    "primal": "Primal feasibility",
    "dual": "Dual feasibility",
    "complementarity": "Complementary slackness",
    "stationarity": "Stationarity",
}


def solve_for_report(derivation: Derivation, data: Data, **options: Any) -> Result:
    """As `solve_dual`, and in fractions too if the problem is small and has a rational optimum."""
    result = solve_dual(derivation, data, **options)
    if result.status == "optimal" and sum(map(np.size, result.multipliers.values())) <= _MOST_EXACT:
        with suppress(InputError):
            return solve_dual(derivation, data, exact=True, **options)
    return result


def solution_section(result: Result) -> Section:
    return Section("solution", "The solution on the data", (*solution_tables(result), *_plots(result)))


def properties_section(verification: Verification) -> Section:
    return Section("properties", "Property runs", tuple(_properties(verification)))


def solution_tables(result: Result) -> Iterator[Block]:
    derivation = result.derivation
    if result.status in ("infeasible", "unbounded"):
        yield Paragraph(Verbatim(f"On these data the problem is {result.status}. {sentence(result.message)}"))
        yield from _arrays(derivation, result.data, {})
        return
    opening = "The derived dual was solved"
    if result.status != "optimal":
        opening += f", but not accurately. {sentence(result.message)}"
    elif result.exact:
        opening += ", and the primal solution recovered from it. The KKT conditions were checked exactly, in fractions."
    else:
        opening += f", and the primal solution recovered from it. {result.message}".rstrip()
    yield Paragraph(Verbatim(opening))

    best = result.exact or result
    values = {**result.data, **best.variables, **best.multipliers}
    yield from _arrays(derivation, values, _summary(derivation, result))
    if result.residuals is not None:
        yield Paragraph("The residuals are recomputed from the problem, each relative to the terms that it sums.")
        residuals = asdict(result.residuals).items()
        yield Table(("Condition", "Residual"), tuple((_RESIDUALS[name], _residual(size)) for name, size in residuals))


def _plots(result: Result) -> Iterator[Block]:
    if result.status not in ("infeasible", "unbounded"):
        fit = fit_of(result)
        yield from filter(None, (fit and samples_plot(fit), gap_plot(result)))


def _properties(verification: Verification) -> Iterator[Block]:
    if verification.outcomes:
        opening = f"The derived formulas were tried on generated data, from seed {verification.seed}."
        yield Paragraph(Verbatim(f"{opening} {sentence(verification.tried)}"))
        rows = ((Verbatim(sentence(o.statement)), str(o.checked), o.verdict) for o in verification.outcomes)
        yield Table(("Property", "Data sets", "Verdict"), tuple(rows))
    for outcome in verification.outcomes:
        if outcome.failure:
            data = "; ".join(f"{name} = {array(value)}" for name, value in outcome.failure.data.items())
            yield Paragraph(Verbatim(f"{outcome.name} failed: {sentence(outcome.failure.message)} The data: {data}."))
    yield from (Paragraph(Verbatim(sentence(note))) for note in verification.notes)


def _summary(derivation: Derivation, result: Result) -> dict[str, str]:
    rows = {}
    for side, value in (("Primal", result.primal_value), ("Dual", result.dual_value)):
        if value is not None:
            rows[f"{side} value"] = number(result.exact.value if result.exact else value)
    if kernel := result.kernel:
        settings = (f"{name} = {number(value)}" for name, value in kernel.parameters.items())
        rows["Kernel"] = Verbatim(
            ", ".join([plain(kernel.latex) if kernel.name == "custom" else kernel.name, *settings])
        )
    if result.margin is not None:
        rows["Margin"] = number(result.margin)
    if result.support is not None:
        few = len(result.support) <= _MOST_SAMPLES
        rows["Support vectors"] = (
            ", ".join(str(s + 1) for s in result.support) if few else f"{len(result.support)} samples"
        )
    printer = Printer(derivation.standard.symbols)
    for name, (low, high) in result.intervals.items():
        rows[f"Optimal range of ${printer.name(name)}$"] = f"from {number(low)} to {number(high)}"
    if result.labels and result.labels not in (("-1", "1"), ("-1", "+1")):
        rows["Labels"] = Verbatim(f"{result.labels[0]} is -1, {result.labels[1]} is +1")
    if result.classes:
        rows["Classes, in order"] = Verbatim(", ".join(result.classes))
    return rows


def _arrays(derivation: Derivation, values: Mapping[str, np.ndarray], summary: Mapping[str, str]) -> Iterator[Block]:
    """A table with one row for each sample, where they are few, and a table of everything else."""
    symbols = derivation.standard.symbols
    printer = Printer(symbols)
    solved = [quantity for quantity in symbols.values() if quantity.name in values and not quantity.picks]
    names = [q.name for q in sorted(solved, key=lambda q: (_ROLES.index(q.role), -len(q.axes) * (q.role == "data")))]
    families = [name for name in names if symbols[name].shown == 1]
    columns = [
        name
        for name in families
        if symbols[name].axes[0] == symbols[families[0]].axes[0]
        and len(values[name]) <= _MOST_SAMPLES
        and np.size(values[name][0]) <= _MOST_FEATURES
    ]
    if columns:
        cells = zip(*([array(entry) for entry in denoised(values[name])] for name in columns), strict=True)
        header = ("No.", *(f"${printer.name(name)}$" for name in columns))
        yield Table(header, tuple((str(place), *row) for place, row in enumerate(cells, 1)))
    rows = [(f"${printer.name(name)}$", array(values[name])) for name in names if name not in columns]
    if rows or summary:
        yield Table(("Quantity", "Value"), (*rows, *summary.items()))


def _residual(size: float) -> str:
    """Below the tolerance, the digits are rounding errors."""
    return f"below {TOLERANCE:.0e}" if size <= TOLERANCE else f"{size:.1e}"
