"""The agents of Fan Tan."""
