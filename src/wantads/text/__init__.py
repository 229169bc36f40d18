"""Turns markup into prose, and prose into sentences, terms and vectors."""
