"""The agents of La Belle Lucie."""
