"""Hypothesis strategies and the properties that they test."""
