"""The command line. Each command imports what it needs when it runs, so that help stays quick.

A command's docstring is its help text, and `main.py` lists all the commands.
"""
