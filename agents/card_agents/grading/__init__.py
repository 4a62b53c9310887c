"""The value of each legal move in saved games, and what the chosen move lost."""
