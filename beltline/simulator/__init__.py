"""A plant with known truth."""
