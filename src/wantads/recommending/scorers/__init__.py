"""Scores ads for members, from content, similar members and friends."""
