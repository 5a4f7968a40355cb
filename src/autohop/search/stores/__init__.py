"""Where an index keeps its passages."""
