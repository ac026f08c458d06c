"""The screen: several checks of a fit under one family-wise p-value."""
