"""Fitted models: linear, generalised and adopted ones, behind one interface."""
