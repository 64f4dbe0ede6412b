"""A problem as it is written to a Problem: its variables, shapes and facts."""
