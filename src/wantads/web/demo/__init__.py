"""A sample community. Its text was written for this project, and its clicks are synthetic."""
