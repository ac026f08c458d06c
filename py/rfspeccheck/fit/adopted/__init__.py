"""Fits that were made elsewhere, or on another copy of the data."""
