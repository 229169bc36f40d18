"""Puts reading, matching and filtering together, and keeps their slow work on disk."""
