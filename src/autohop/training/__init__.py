"""Questions to dialogues, and dialogues to a model."""
