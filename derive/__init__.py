"""Read notes, derive their duals and check their formulas."""

__version__ = "0.1.0"
