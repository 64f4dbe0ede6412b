"""Solvers for dual problems, on arrays and callables alone."""
