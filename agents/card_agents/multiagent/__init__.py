"""Best responses, teams and rankings, for any table game."""
