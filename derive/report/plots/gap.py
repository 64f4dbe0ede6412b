"""The primal and the dual value on their way to each other."""

from typing import TYPE_CHECKING

import numpy as np

from derive.numeric.result import Result
from derive.report.plots import BLACK, BLUE, ORANGE, Plot

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ROUNDING = 1e-16
_MOST_MARKERS = 40


def gap_plot(result: Result) -> Plot | None:
    if not result.history:
        return None
    sense = 1 if result.derivation.problem.sense == "min" else -1
    primal, dual = sense * np.array(result.history, dtype=float).T
    primal, dual = sense * np.fmin.accumulate(primal), sense * np.fmax.accumulate(dual)
    primal[-1], dual[-1] = result.history[-1]
    # Where the solver meets feasible primal points only near the end, only the dual is seen to move.
    has_gaps = np.isfinite(primal - dual).mean() > 0.5
    gap = np.abs((primal if has_gaps else primal[-1]) - dual) / (np.fmax(abs(dual[-1]), abs(primal[-1])) or 1)

    def draw(figure: "Figure") -> None:
        values, gaps = figure.subplots(1, 2)
        steps, every = np.arange(len(dual)), 1 + len(dual) // _MOST_MARKERS
        values.plot(
            steps, primal, "s--", color=ORANGE, label="primal", markersize=5, markevery=every if has_gaps else 1
        )
        values.plot(steps, dual, "o-", color=BLUE, label="dual", markersize=4, markevery=every)
        values.set_ylabel("objective value")
        values.legend()
        gaps.plot(steps, np.log10(np.maximum(gap, _ROUNDING)), "o-", color=BLACK, markersize=4, markevery=every)
        gaps.set_ylabel("relative gap" if has_gaps else "relative gap to the optimum")
        gaps.set_ylim(np.log10(_ROUNDING) - 0.5, max(gaps.get_ylim()[1], 0.5))
        gaps.set_xlim(values.get_xlim())
        gaps.yaxis.set_major_formatter(lambda power, _: f"{10**power:.0e}" if power else "1")
        gaps.locator_params(axis="y", integer=True, nbins=5)
        for axes in (values, gaps):
            axes.set_xlabel("iteration")
            axes.locator_params(axis="x", integer=True, nbins=5)

    caption = "The best primal and dual values up to each iteration of the solver. The optimum lies between them."
    return Plot("gap", "Primal and dual values", caption, draw, inches=(7.0, 3.0))
