"""Questions about the fixed effects, and their tests."""
