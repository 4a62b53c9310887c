"""Fifty-Two."""
