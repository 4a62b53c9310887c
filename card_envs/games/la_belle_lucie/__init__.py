"""La Belle Lucie."""
