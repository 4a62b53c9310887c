"""What Klondike's record notes as the cards move: what has been seen, and what may end the game."""

from card_envs.cards import CardSet
from card_envs.compiled import rule
from card_envs.games.klondike.state import Klondike, has_pass_limit


@rule
def note_seen(game: Klondike, cards: CardSet) -> None:
    game.seen |= cards


@rule
def note_turned_up(game: Klondike, cards: CardSet, lifted: CardSet) -> None:
    """These cards of the columns have been turned up, once the `lifted` ones were off them."""
    note_seen(game, cards)
    game.on_face_down = (game.on_face_down & ~lifted) | (cards & ~game.bottoms)


@rule
def note_card_moved(game: Klondike) -> None:
    game.had_chance = not has_pass_limit(game)


@rule
def note_new_pass(game: Klondike) -> None:
    game.had_chance = False
