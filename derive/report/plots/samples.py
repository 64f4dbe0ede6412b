"""Samples with the boundary, the margins or the tube that was fitted to them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from derive.report.plain import one_line
from derive.report.plots import BLACK, BLUE, GREEN, GREY, ORANGE, Plot
from derive.report.plots.fit import Fit

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_GRID = 121
_MOST_POINTS = 400  # more would only make a blot, and a large file
_CROWD = 80


def samples_plot(fit: Fit) -> Plot | None:
    """Classes need two features to be drawn; a regression may have any number."""
    count, features = fit.points.shape
    if fit.targets is None and features != 2:
        return None
    shown = _thinned(fit)
    is_regression = fit.targets is not None

    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        (_draw_tube if is_regression else _draw_boundary)(axes, shown)
        _legend(figure, axes)

    if is_regression:
        caption = "The targets and the fitted function" if features == 1 else "The targets against the fitted values"
        caption += ", with the tube inside which an error costs nothing." if fit.level else "."
    else:
        caption = "The samples and the decision boundary" + (", with its margins." if fit.level else ".")
    caption += " The support vectors are ringed." if fit.support.any() else ""
    caption += f" Only {_MOST_POINTS:,} of the {count:,} samples are drawn." if count > _MOST_POINTS else ""
    return Plot("fit", "The fitted function", caption, draw)


def outlier_plot(panels: Sequence[tuple[str, Fit, Fit]]) -> Plot:
    """Each panel has a title, a fit, and the fit after one more sample was added at the end of the data."""

    def draw(figure: "Figure") -> None:
        for axes, (title, before, after) in zip(figure.subplots(1, len(panels), sharey=True), panels, strict=True):
            across, up = _draw_boundary(axes, replace(after, level=0.0, overshoot=np.zeros_like(after.overshoot)))
            axes.contour(across, up, _on_grid(before, across, up), [0], colors=GREEN, linestyles="dashdot")
            axes.plot([], [], "-.", color=GREEN, label="boundary without the outlier")
            arrow = {"arrowstyle": "->", "shrinkB": 9}
            axes.annotate(
                "outlier", after.points[-1], (28, 26), textcoords="offset points", ha="center", arrowprops=arrow
            )
            axes.set_title(title)
            axes.locator_params(integer=True)
            axes.label_outer()
        _legend(figure, axes)

    caption = "One outlier swings the hard margin's boundary. The soft margin pays for it with a slack, and holds."
    return Plot("outlier", "An outlier under the hard and the soft margin", caption, draw, inches=(7.5, 4.4))


def _thinned(fit: Fit) -> Fit:
    kept = np.unique(np.linspace(0, len(fit.points) - 1, _MOST_POINTS).round().astype(int))
    arrays = {name: value[kept] for name, value in vars(fit).items() if isinstance(value, np.ndarray)}
    return replace(fit, **arrays)  # type: ignore[arg-type]


def _draw_boundary(axes: "Axes", fit: Fit) -> tuple[np.ndarray, np.ndarray]:
    """Returns the grid that it drew on."""
    spans = np.ptp(fit.points, axis=0)
    spans[spans == 0] = spans.max() or 1
    if spans.max() <= 4 * spans.min():  # right angles should look right, unless that would flatten the plot
        axes.set_aspect("equal")
        spans = np.maximum(spans, 0.75 * spans.max())
    centre = (fit.points.min(axis=0) + fit.points.max(axis=0)) / 2
    across, up = (np.linspace(c - 0.7 * span, c + 0.7 * span, _GRID) for c, span in zip(centre, spans, strict=True))
    values = _on_grid(fit, across, up)

    if fit.signs is None:
        _dots(axes, fit.points, fit, "o", BLUE, "sample")
    else:
        for sign, name, marker, colour in zip((-1, 1), fit.names, "so", (ORANGE, BLUE), strict=True):
            _dots(axes, fit.points[fit.signs == sign], fit, marker, colour, f"class {one_line(name)[:24]}")
    _rings(axes, fit.points, fit)
    reach = np.abs(values).max() + 1
    shades = ["white" if fit.signs is None else ORANGE, BLUE]
    axes.contourf(across, up, values, [-reach, 0, reach], colors=shades, alpha=0.07, zorder=0)
    lines = {0.0: _contour(axes, across, up, values, 0.0, "-")}
    axes.plot([], [], color=BLACK, label="boundary")
    if fit.level:
        lines |= {level: _contour(axes, across, up, values, level, "--") for level in (-fit.level, fit.level)}
        axes.plot([], [], "--", color=GREY, label="margin")

    sides = np.zeros(len(fit.points)) if fit.signs is None else fit.signs
    ends = []
    for point, side in zip(fit.points[fit.overshoot], sides[fit.overshoot], strict=True):
        if len(line := lines[side * fit.level]):
            ends.append((point, _nearest(line, point)))
    _slacks(axes, ends)
    axes.set(xlim=across[[0, -1]], ylim=up[[0, -1]], xlabel="feature 1", ylabel="feature 2")
    return across, up


def _draw_tube(axes: "Axes", fit: Fit) -> None:
    assert fit.targets is not None
    fitted = fit.decision(fit.points)
    has_one_feature = fit.points.shape[1] == 1
    places = fit.points[:, 0] if has_one_feature else fitted
    spare = 0.05 * (np.ptp(places) or 1)
    across = np.linspace(places.min() - spare, places.max() + spare, 2 * _GRID)
    curve = fit.decision(across[:, None]) if has_one_feature else across
    points = np.column_stack([places, fit.targets])
    _dots(axes, points, fit, "o", BLUE, "sample")
    _rings(axes, points, fit)
    axes.plot(across, curve, color=BLACK, label="fit")
    if fit.level:
        axes.fill_between(across, curve - fit.level, curve + fit.level, color=BLUE, alpha=0.1, linewidth=0)
        axes.plot(across, curve - fit.level, "--", color=GREY, linewidth=1, label="tube")
        axes.plot(across, curve + fit.level, "--", color=GREY, linewidth=1)
    edges = np.column_stack([places, fitted + np.sign(fit.targets - fitted) * fit.level])
    _slacks(axes, list(zip(points[fit.overshoot], edges[fit.overshoot], strict=True)))
    axes.set(xlabel="feature" if has_one_feature else "fitted value", ylabel="target")


def _on_grid(fit: Fit, across: np.ndarray, up: np.ndarray) -> np.ndarray:
    return np.array([fit.decision(np.column_stack([across, np.full_like(across, height)])) for height in up])


def _contour(
    axes: "Axes", across: np.ndarray, up: np.ndarray, values: np.ndarray, level: float, dash: str
) -> np.ndarray:
    """Draws a level line, and returns its segments."""
    if not values.min() < level < values.max():
        return np.empty((0, 2, 2))
    colour, width = (GREY, 1.0) if level else (BLACK, 1.5)
    drawn = axes.contour(across, up, values, [level], colors=colour, linestyles=dash, linewidths=width, zorder=2)
    return np.concatenate([np.stack([path[:-1], path[1:]], axis=1) for path in drawn.allsegs[0]])


def _nearest(segments: np.ndarray, point: np.ndarray) -> np.ndarray:
    starts, along = segments[:, 0], segments[:, 1] - segments[:, 0]
    shares = ((point - starts) * along).sum(axis=1) / np.maximum((along**2).sum(axis=1), np.finfo(float).tiny)
    feet = starts + np.clip(shares, 0, 1)[:, None] * along
    return feet[np.argmin(((feet - point) ** 2).sum(axis=1))]


def _marker_size(fit: Fit) -> float:
    return 6.5 if len(fit.points) <= _CROWD else 3.5


def _dots(axes: "Axes", points: np.ndarray, fit: Fit, marker: str, colour: str, label: str) -> None:
    if len(points):
        axes.plot(*points.T, marker, color=colour, markersize=_marker_size(fit), label=label, zorder=3)


def _rings(axes: "Axes", points: np.ndarray, fit: Fit) -> None:
    if fit.support.any():
        size = _marker_size(fit)
        (rings,) = axes.plot(*points[fit.support].T, "o", color=BLACK, label="support vector", zorder=4)
        rings.set(markersize=2.2 * size, markeredgewidth=size / 6, fillstyle="none")


def _slacks(axes: "Axes", ends: list[tuple[np.ndarray, np.ndarray]]) -> None:
    if ends:
        broken_line = np.concatenate([[start, end, (np.nan, np.nan)] for start, end in ends])
        axes.plot(*broken_line.T, color=GREEN, linewidth=2 if len(ends) < 20 else 0.8, label="slack", zorder=2)


def _legend(figure: "Figure", axes: "Axes") -> None:
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)
