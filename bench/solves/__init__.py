"""Runs of the command line whose results are kept, for the commands in bench."""
