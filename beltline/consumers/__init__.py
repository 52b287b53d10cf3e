"""Kafka to the database."""
