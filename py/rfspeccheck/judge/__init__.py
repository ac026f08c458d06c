"""Verdicts, as pure functions of measurements and cached fits."""
