"""Local Kafka and PostgreSQL, and the supervisor of a plant's processes."""
