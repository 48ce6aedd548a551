"""Metrics that a scenario adds to its game: formulas, and functions of the log."""
