"""What the page asks of Python: a session that drives operations, and the operations."""
