"""Prose to features, once. No other package knows a cue word."""
