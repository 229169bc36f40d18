"""Errors, saved arrays and the parallel map: what every other package stands on."""
