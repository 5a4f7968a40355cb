"""Passages to an index, and queries to hits."""
