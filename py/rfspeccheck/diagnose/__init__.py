"""Measurements of what a fit leaves unexplained. They hold no verdicts."""
