"""Decides which problem each formula belongs to, and under which conventions it is to be read."""
