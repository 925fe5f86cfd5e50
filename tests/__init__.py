"""Tests of the program; `python -m unittest` runs them from the root of the repository."""
