"""Scores on objects that a model has not seen, for one method or for all side by side."""
