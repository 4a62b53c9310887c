"""How far an agent is from right play, and learning such play by self-play."""
