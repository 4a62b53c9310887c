"""The agents of Klondike."""
