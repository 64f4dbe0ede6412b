"""Plots, drawn only when a format that shows them asks for the file."""

from collections.abc import Callable
from dataclasses import dataclass
from io import BytesIO
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# From Okabe and Ito's palette for colour-blind readers. Markers and dashes tell things apart as well.
BLUE, ORANGE, GREEN, BLACK, GREY = "#0072B2", "#D55E00", "#009E73", "#1c1f24", "#6b7280"

_SETTINGS = {
    "font.size": 11,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.fontsize": 10,
    "text.parse_math": False,  # a label from the user's data is plain text
    "svg.fonttype": "none",
    "svg.hashsalt": "dualcheck",
    "pdf.fonttype": 42,
}


@dataclass(frozen=True)
class Plot:
    name: str  # part of its file's name
    title: str
    caption: str
    draw: "Callable[[Figure], None]"
    inches: tuple[float, float] = (6.0, 4.8)

    def file(self, kind: Literal["svg", "pdf", "png"]) -> bytes:
        """The same bytes on every run, whatever the user's matplotlibrc says."""
        from matplotlib import style
        from matplotlib.figure import Figure

        with style.context(["default", _SETTINGS]):
            figure = Figure(figsize=self.inches, layout="constrained")
            self.draw(figure)
            written = BytesIO()
            undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}[kind]
            figure.savefig(written, format=kind, metadata=undated)
        return written.getvalue()
