"""What an agent is, what it is handed, and the wrappers that make one of a function or a model."""
