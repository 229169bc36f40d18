"""Proof on a live site: splitting its traffic, and blind judging."""
