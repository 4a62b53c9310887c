"""The registry of games. Each is a folder here; docs/adding-a-game.md says what it holds."""

from card_envs.games import fan_tan, fifty_two, freecell, go_fish, golf, klondike, la_belle_lucie
from card_envs.games.game import GAMES, Game, find_game, find_preset

__all__ = ["GAMES", "OUR_GAMES", "Game", "find_game", "find_preset"]

OUR_GAMES = (
    klondike.GAME,
    freecell.GAME,
    golf.GAME,
    la_belle_lucie.GAME,
    go_fish.GAME,
    fifty_two.GAME,
    fan_tan.GAME,
)
GAMES.update({game.name: game for game in OUR_GAMES})
