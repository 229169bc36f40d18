"""Turns named scores into one ranking: the default's blend, and the click paper's learners."""
