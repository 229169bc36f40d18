"""A live site in memory: its decisions, links, counting and background jobs, without HTTP."""
