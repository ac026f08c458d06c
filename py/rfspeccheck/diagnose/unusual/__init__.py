"""Gross values, clusters that stand apart, and heavy tails."""
