"""Ranks ads for a page that has been read."""
