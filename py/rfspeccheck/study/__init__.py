"""Simulation: the published studies, and power for a user's own design."""

from .generators import FORMULA, PREDICTORS, STUDIES, Cell, simulate

__all__ = ["FORMULA", "PREDICTORS", "STUDIES", "Cell", "simulate"]
