"""From a user's tables, folders and captures to what a model learns from."""
