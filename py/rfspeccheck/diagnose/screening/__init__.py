"""The screen: five checks under one family-wise p-value."""

from .findings import Check, Finding, ScreenResult
from .procedure import detects, screen_sample
from .repairs import Repair
from .sample import Sample, take_sample

__all__ = [
    "Check",
    "Finding",
    "Repair",
    "Sample",
    "ScreenResult",
    "detects",
    "screen_sample",
    "take_sample",
]
