"""The method `mmd`: self-play from every seat of Fifty-Two, by magnetic mirror descent."""
