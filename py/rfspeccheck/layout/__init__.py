"""The study as the data shows it: clusters, time, unused labels and the order of the rows."""
