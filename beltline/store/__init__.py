"""SQL migrations and queries."""
