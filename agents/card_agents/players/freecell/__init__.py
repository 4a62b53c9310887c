"""The agents of FreeCell."""
