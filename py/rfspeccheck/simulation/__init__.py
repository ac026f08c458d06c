"""Simulation: the published studies, and power for a user's own design."""
