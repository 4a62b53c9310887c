"""The value network that serves every solitaire, and the afterstates that it rates."""
