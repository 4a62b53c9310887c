"""Policy networks, which give a probability to each action."""
