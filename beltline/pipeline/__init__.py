"""Camera lines to strips, and strips to results. No I/O."""
