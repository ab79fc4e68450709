"""Readers for salary files and match corrections."""
