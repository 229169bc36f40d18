"""Scores ads against a page that has been read."""
