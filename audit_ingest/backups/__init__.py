"""Copies a whole installation: to a file, from a file, or from SQLite to PostgreSQL."""
