"""Discrete-event simulation of dice games that are played against the clock."""
