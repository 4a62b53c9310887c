"""Files: the versions of their formats, reading, writing and tables."""
