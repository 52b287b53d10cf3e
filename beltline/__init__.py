"""Streaming analytics for recycling plants."""
