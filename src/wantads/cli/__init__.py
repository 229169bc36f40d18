"""The command line: thin adapters over the Python calls, which each command imports as it runs."""
