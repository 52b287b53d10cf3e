"""Avro records and the plant file."""
