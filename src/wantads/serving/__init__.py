"""A site kept live in memory: its decisions, links and counting, whatever the transport."""
