"""Runs the command line as ``python -m wantads``."""

from wantads.cli.main import main

main()
