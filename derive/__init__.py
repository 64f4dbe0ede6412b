"""Read notes, derive their duals and check their formulas."""
