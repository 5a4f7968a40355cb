"""Models that transformers runs. Needs the `train` extra."""
