"""The rules of Go Fish. A *set* is a pair, or with `set_size=4` a book."""

from dataclasses import dataclass

from card_envs import options
from card_envs.cards import CardSet, holds, of_rank, only, ranks_of
from card_envs.compiled import Array, routine, rule
from card_envs.compiled.primitives import count, first, scratch
from card_envs.compiled.rank_rows import assign_ranks
from card_envs.games.contract import Limits
from card_envs.games.go_fish.clues import note_deal, note_question
from card_envs.games.go_fish.state import (
    FEWEST_PLAYERS,
    MOST_PLAYERS,
    MOST_QUESTIONS,
    STATE,
    GoFish,
    questions,
    rank_asked,
    seat_asked,
)
from card_envs.games.shared.base import Moves, observation_option
from card_envs.games.shared.table import everyone, players_option, seats_with_best, to_the_left
from card_envs.layout import Layout, Part
from card_envs.options import OneOf, Whole, option

__all__ = ["STATE", "Options", "action_layout", "deal", "legal_moves", "play", "score", "winners"]

WIN, PAIRS = range(2)


@dataclass(frozen=True, kw_only=True)
class Options(options.Options):
    num_players: int = players_option(4, FEWEST_PLAYERS, MOST_PLAYERS)
    set_size: int = option(
        2, Whole(2, 4, step=2), "how many cards of a rank are laid down together"
    )
    hand_size: int = option(6, Whole(1, 8), "how many cards are dealt to each player")
    reward: str = option(
        "win",
        OneOf("win", "pairs"),
        "under `win` the winners share 1, and everyone pays 1 / players; under `pairs` a "
        "player's return is that player's number of sets minus the table's mean",
    )
    observation: str = observation_option()


def action_layout(options: Options) -> Layout:
    meaning = "ask a player for a rank"
    return Layout(Part("ask", (options.num_players - 1, 13), meaning))


def limits(options: Options) -> Limits:
    return Limits(MOST_QUESTIONS, 1 if options.reward == "win" else 52 // options.set_size)


@routine
def deal(game: GoFish, deck: Array, dealer: int) -> None:
    game.dealer = game.player = dealer
    game.laid = game.won_by = 0
    for seat in range(game.num_players):
        game.hands[seat] = game.sets[seat] = 0
        assign_ranks(game.laid_by[seat], -1, 0)
    for place in range(52):
        game.deck[place] = deck[place]
    game.drawn = game.hand_size * game.num_players
    # Of three of a kind the first two dealt go down, so their suits say nothing about the third.
    seat = dealer
    for place in range(game.drawn):
        seat = to_the_left(game, seat, 1)
        take(game, seat, only(deck[place]))
    note_deal(game)
    for seat in range(game.num_players):
        if game.hands[seat] == 0:
            end_game(game)


def play_again(game: GoFish) -> None:
    """Go through the game from its deal, to fill in what a stored record lacks."""
    asked = game.questions[: game.asked].tolist()
    deal(game, game.deck.astype(int), int(game.dealer))
    for action in asked:
        play(game, action)


@rule
def legal_moves(game: GoFish) -> Moves:
    """Ask anyone for a rank that you hold."""
    ranks = 0 if game.won_by else ranks_of(game.hands[int(game.player) & 7])
    return questions(ranks, int(game.num_players) - 1)


@rule
def play(game: GoFish, action: int) -> None:
    asker, asked, wanted = int(game.player) & 7, seat_asked(game, action), rank_asked(action)
    given = hand_over(game, asked, wanted)
    got = given | go_fish(game, given == 0)
    made_set = take(game, asker, got)
    note_question(game, action, given, got, made_set)

    goes_again = of_rank(got, wanted) != 0
    game.player = asker if goes_again else to_the_left(game, asker, 1)
    if game.hands[asker] == 0 or game.hands[asked] == 0 or pool_size(game) == 0:
        end_game(game)


@rule
def hand_over(game: GoFish, seat: int, rank: int) -> CardSet:
    """The seat gives up all its cards of the rank, which may be none."""
    cards = of_rank(game.hands[seat], rank)
    game.hands[seat] &= ~cards
    return cards


@rule
def go_fish(game: GoFish, must: bool) -> CardSet:
    """Draw the pool's top card, if the player must."""
    card = only(game.deck[int(game.drawn) & 63])
    game.drawn += must
    return card if must else 0


@rule
def pool_size(game: GoFish) -> int:
    return 52 - int(game.drawn)


@rule
def take(game: GoFish, seat: int, cards: CardSet) -> bool:
    """Add cards of one rank to a hand. Says whether they made a set, which is then laid down."""
    hand, rank = game.hands[seat] | cards, first(ranks_of(cards))
    alike = of_rank(hand, rank)
    if count(alike) != game.set_size:
        game.hands[seat] = hand
        return False
    game.hands[seat] = hand & ~alike
    game.sets[seat] |= alike
    game.laid |= alike
    game.laid_by[seat, rank] += game.set_size
    return True


@rule
def end_game(game: GoFish) -> None:
    """The most sets win."""
    cards_laid = scratch()
    for seat in range(game.num_players):
        cards_laid[seat] = count(game.sets[seat])
    game.won_by = seats_with_best(cards_laid, everyone(game))


@rule
def score(game: GoFish, seat: int) -> float:
    players = int(game.num_players)
    if game.reward == PAIRS:
        return (count(game.sets[seat]) - count(game.laid) / players) / int(game.set_size)
    if not game.won_by:
        return 0.0
    return holds(int(game.won_by), seat) / count(game.won_by) - 1 / players


@rule
def winners(game: GoFish) -> int:
    return int(game.won_by)
