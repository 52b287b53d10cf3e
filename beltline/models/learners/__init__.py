"""What several methods are built from, each fitted to plain arrays."""
