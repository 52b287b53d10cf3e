"""Sensors to Kafka."""
