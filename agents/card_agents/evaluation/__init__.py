"""Measuring agents, all in one way."""
