"""Edits of a model, and their fits."""
