"""Kafka settings, topics and clients."""
