"""Imagining the other hands at the table, in the light of what their players have done.

An array of records is the workbench: `WORLD` and `TRIAL`, and from `MOMENTS` on the table as it
stood before each public move of this hand. A *mind* is what the heuristic needs to choose a move.
"""

from typing import NamedTuple

from card_agents.players.fifty_two._odds import Chart, pick_cards, usual_discards
from card_agents.players.fifty_two.heuristic import best_move
from card_envs.cards import DECK, CardSet, holds, without_first
from card_envs.compiled import Array, routine, rule
from card_envs.compiled.chance import branch, fraction, shuffle
from card_envs.compiled.primitives import count, first, write_cards
from card_envs.games.fifty_two.actions import DISCARDS, PAT, draw_of, draw_that_discards
from card_envs.games.fifty_two.rules import begin_hand, legal_moves, play
from card_envs.games.fifty_two.state import LONGEST_HAND, FiftyTwo
from card_envs.games.fifty_two.tally import MOVE_KINDS
from card_envs.games.fifty_two.view import observe
from card_envs.poker import HAND_SIZE

ROOT, WORLD, TRIAL, MOMENTS = range(4)
BENCH_SIZE = MOMENTS + LONGEST_HAND + 1
_MOST_TRIES = 40
_SURPRISE = 0.05  # The weight of a move that the heuristic would not have made.


class Mind(NamedTuple):
    chart: Chart
    observation: Array
    mask: Array  # With room for 52 values.


@routine
def usual_move(game: FiftyTwo, mind: Mind) -> int:
    """The heuristic's move, from no more than the player to act can see."""
    observe(game, int(game.player), mind.observation)
    write_cards(mind.mask, 0, legal_moves(game)[0])
    return best_move(mind.observation, mind.mask, int(game.num_players), mind.chart)


@routine
def _repeat(game: FiftyTwo, public_move: int) -> None:
    """Play a move that looks like this one to the table."""
    action = public_move % MOVE_KINDS
    if action > PAT:
        hand, drawn = int(game.hands[game.player]), action - PAT
        discards = usual_discards(hand, int(game.wild_ranks), int(game.max_draw))
        action = draw_of((1 << drawn) - 1 << HAND_SIZE - drawn)  # The last slots.
        if count(discards) == drawn:
            action = draw_that_discards(discards, hand, game.wild_ranks)
    play(game, action)


@routine
def retrace(bench: Array) -> None:
    """Fill in the moments of the root's hand. In them that hand is the game's last."""
    root, start = bench[ROOT], bench[MOMENTS]
    bench[MOMENTS] = root
    for seat in range(root.num_players):
        start.chips[seat] += root.bets_paid[seat] * root.bet_size
        start.pot -= root.bets_paid[seat] * root.bet_size
    start.max_hands = root.hands_played + 1
    begin_hand(start)
    for move in range(root.public_count):
        bench[MOMENTS + move + 1] = bench[MOMENTS + move]
        _repeat(bench[MOMENTS + move + 1], int(root.public_moves[move]))


@rule
def _surprises(bench: Array, seat: int, hand: CardSet, key: int, mind: Mind) -> tuple[int, int]:
    """How many of the seat's moves this hand fails to explain, and how many were looked at."""
    surprises = nodes = 0
    for move in range(bench[ROOT].public_count):
        moment = bench[MOMENTS + move]
        if moment.player == seat:
            moment.hands[seat] = hand
            usual = usual_move(moment, mind)
            looks = usual if usual <= PAT else PAT + count(DISCARDS[usual - PAT])
            differs = looks != bench[ROOT].public_moves[move] % MOVE_KINDS
            surprises += int(differs and fraction(branch(key, move)) > _SURPRISE)
            nodes += 1
    return surprises, nodes


@routine
def imagine(bench: Array, key: int, mind: Mind) -> int:
    """Make `WORLD` a game that the root's player cannot tell from it. Returns the nodes spent."""
    root, world = bench[ROOT], bench[WORLD]
    bench[WORLD] = bench[MOMENTS]
    seat, spent = int(root.player), int(root.public_count)
    left = DECK & ~int(root.hands[seat])
    for other in range(root.num_players):
        hand, fewest = int(root.hands[seat]), LONGEST_HAND
        for _ in range(_MOST_TRIES if other != seat else 0):
            key = branch(key, 0)
            guess, surprises = pick_cards(left, HAND_SIZE, branch(key, 1)), 0
            if holds(root.in_hand, other):
                surprises, nodes = _surprises(bench, other, guess, branch(key, 2), mind)
                spent += nodes
            if surprises < fewest:
                hand, fewest = guess, surprises
            if fewest == 0:
                break
        world.dealt[other] = world.hands[other] = hand
        left &= ~hand

    for place in range(world.top, 52):
        world.deck[place], left = first(left), without_first(left)
    shuffle(world.deck[world.top :], 52 - int(world.top), branch(key, 3))
    world.key = branch(key, 4)
    for move in range(root.public_count):
        _repeat(world, int(root.public_moves[move]))
    while world.player != seat:  # The secret coins that came before.
        play(world, usual_move(world, mind))
        spent += 1
    return spent
