"""Generalised linear mixed models, for counts and yes/no responses."""
