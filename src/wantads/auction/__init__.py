"""Decides which ads fill a request's slots, and what their views and clicks cost. No I/O."""
