"""Delno's published rule: a forest on the residuals, against its permutation null."""
