"""Dialogues to a model."""
