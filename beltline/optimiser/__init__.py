"""Furnace charge models and the periodic job."""
