"""The parts of the build."""
