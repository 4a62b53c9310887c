"""Runs many games of any kind at once."""
