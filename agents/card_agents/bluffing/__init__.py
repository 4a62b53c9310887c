"""The bluffing lab for Fifty-Two."""
