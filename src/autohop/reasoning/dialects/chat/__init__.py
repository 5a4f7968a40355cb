"""The dialect of prompted chat models."""
