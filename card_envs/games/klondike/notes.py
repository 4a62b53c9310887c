"""What Klondike's record notes as the cards move: what has been seen, and what may end the game."""

from card_envs.cards import CardSet
from card_envs.compiled import rule
from card_envs.compiled.primitives import count
from card_envs.games.klondike.state import COLUMNS, Klondike, has_pass_limit
from card_envs.games.shared.solitaire import column, tops


@rule
def note_seen(game: Klondike, cards: CardSet) -> None:
    game.seen |= cards


@rule
def note_turned_up(game: Klondike, number: int, bared: CardSet, lifted: CardSet) -> None:
    """With the `lifted` cards off this column, the `bared` one, if any, has been turned up."""
    note_seen(game, bared)
    game.on_face_down = (game.on_face_down & ~lifted) | (bared & ~game.bottoms)
    game.face_down_in[number] -= count(bared)


@rule
def note_deal(game: Klondike) -> None:
    game.seen = tops(game)
    game.on_face_down = tops(game) & ~game.bottoms
    count_face_down(game)


@rule
def count_face_down(game: Klondike) -> None:
    for number in range(1, COLUMNS + 1):
        game.face_down_in[number] = count(column(game, number) & game.face_down)


@rule
def note_card_moved(game: Klondike) -> None:
    game.had_chance = not has_pass_limit(game)


@rule
def note_new_pass(game: Klondike) -> None:
    game.had_chance = False
