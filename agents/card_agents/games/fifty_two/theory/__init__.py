"""Fifty-Two as a model that can be solved. docs/right-play.md describes it."""
