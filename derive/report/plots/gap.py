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
    primal, dual = np.array(result.history, dtype=float).T

    def draw(figure: "Figure") -> None:
        values, gaps = figure.subplots(1, 2)
        steps, every = np.arange(len(dual)), 1 + len(dual) // _MOST_MARKERS
        values.plot(steps, primal, "s--", color=ORANGE, label="primal", markersize=4, markevery=every)
        values.plot(steps, dual, "o-", color=BLUE, label="dual", markersize=4, markevery=every)
        values.set_ylabel("objective value")
        values.legend()
        gap = np.abs(primal - dual) / max(abs(dual[-1]), abs(np.nan_to_num(primal[-1])), _ROUNDING)
        gaps.plot(steps, np.log10(np.maximum(gap, _ROUNDING)), "o-", color=BLACK, markersize=4, markevery=every)
        gaps.set_ylabel("relative gap")
        gaps.set_xlim(values.get_xlim())
        gaps.yaxis.set_major_formatter(lambda power, _: f"{10**power:.0e}" if power else "1")
        gaps.locator_params(axis="y", integer=True, nbins=5)
        for axes in (values, gaps):
            axes.set_xlabel("iteration")
            axes.locator_params(axis="x", integer=True, nbins=5)

    caption = "The dual value at each iteration, and the primal value of the point that is recovered from it."
    return Plot("gap", "Primal and dual values", caption, draw, inches=(7.0, 3.0))
