"""What a user takes away from a run: residuals, a methods paragraph, and code that repeats it."""
