"""One TOML file for each baseline."""
