"""Looking ahead in any game: `search` over resampled worlds, and `exact` for open cards."""
