"""Random forest specification checks for linear mixed models."""
