"""The method `reinforce`: a small network scores each legal move of a solitaire."""
