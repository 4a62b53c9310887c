"""The method `td`: temporal differences on afterstates, for any solitaire, with no torch."""
