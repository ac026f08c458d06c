"""What a model is: its options, its family, and its design on a table."""
