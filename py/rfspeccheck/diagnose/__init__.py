"""The published rule, the screen, and repair."""
