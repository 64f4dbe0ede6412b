"""Indexed sums on SymPy, for symbolic sizes."""
