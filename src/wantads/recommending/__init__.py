"""Predicts which ads a member will click, from content, similar members and friends."""
