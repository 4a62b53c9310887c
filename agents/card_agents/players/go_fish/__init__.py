"""The agents of Go Fish."""
