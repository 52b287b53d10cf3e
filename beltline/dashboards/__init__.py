"""The catalogue of panels, and the live page."""
