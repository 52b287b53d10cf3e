"""Corrected shares, lots and verdicts."""
