"""The index: its sources, updates and views."""
