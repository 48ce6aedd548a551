"""Bunco's luck terms: numbers with a mean of 0 that follow the dice. See docs/statistics.md."""
