"""Fifty-Two's agents."""
