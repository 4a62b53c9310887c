"""Worlds in which the other hands fit what their players have done, by rejection sampling.

An array of records is the *workspace*: `ROOT`, `WORLD`, and from `MOMENTS` on the table as it stood
before each public move of this hand.
"""

from typing import NamedTuple

import numpy as np

from card_agents.games.fifty_two.heuristic_agent import best_move
from card_agents.games.fifty_two.ranges import Chart, pick_cards, usual_discards
from card_envs.cards import DECK, CardSet, holds, without_first
from card_envs.compiled import Array, kernel, routine, rule
from card_envs.compiled.chance import branch, fraction, shuffle
from card_envs.compiled.primitives import count, first, write_cards
from card_envs.engine.sim import sim_for
from card_envs.games.fifty_two.actions import DISCARDS, PAT, draw_of, draw_that_discards
from card_envs.games.fifty_two.rules import begin_hand
from card_envs.games.fifty_two.state import LONGEST_HAND, FiftyTwo, hands_of_game
from card_envs.games.fifty_two.tally import MOVE_KINDS
from card_envs.poker import HAND_SIZE

sim = sim_for("fifty_two")
ROOT, WORLD, MOMENTS = range(3)
WORKSPACE_SIZE = MOMENTS + LONGEST_HAND + 1
_MOST_TRIES = 40
_SURPRISE = 0.05  # The weight of a move that the heuristic would not have made.


class RolloutPolicy(NamedTuple):
    """What the heuristic needs to choose a move."""

    chart: Chart
    observation: Array
    mask: Array  # With room for 52 values.


@routine
def usual_move(game: FiftyTwo, policy: RolloutPolicy) -> int:
    """The heuristic's move, from no more than the player to act can see."""
    sim.observe(game, int(game.player), policy.observation)
    write_cards(policy.mask, 0, sim.legal_moves(game)[0])
    return best_move(policy.observation, policy.mask, policy.chart, game)


@routine
def _repeat(game: FiftyTwo, public_move: int) -> None:
    """Play a move that looks like this one to the table."""
    action = public_move % MOVE_KINDS
    if action > PAT:
        hand, drawn = int(game.hands[game.player]), action - PAT
        discards = usual_discards(hand, int(game.wild_ranks), int(game.max_draw))
        action = draw_of(((1 << drawn) - 1) << (HAND_SIZE - drawn))  # The last slots.
        if count(discards) == drawn:
            action = draw_that_discards(discards, hand, game.wild_ranks)
    sim.play(game, action)


@kernel
def _retrace(workspace: Array) -> None:
    """Fill in the moments of the root's hand. In them that hand is the episode's last."""
    root, start = workspace[ROOT], workspace[MOMENTS]
    workspace[MOMENTS] = root
    for seat in range(root.num_players):
        start.chips[seat] += root.bets_paid[seat] * root.bet_size
        start.pot -= root.bets_paid[seat] * root.bet_size
    start.max_hands, start.session_games = hands_of_game(root) + 1, root.games_played + 1
    begin_hand(start)
    for move in range(root.public_count):
        workspace[MOMENTS + move + 1] = workspace[MOMENTS + move]
        _repeat(workspace[MOMENTS + move + 1], int(root.public_moves[move]))


@rule
def _surprises(
    workspace: Array, seat: int, hand: CardSet, key: int, policy: RolloutPolicy
) -> tuple[int, int]:
    """How many of the seat's moves this hand fails to explain, and how many were looked at."""
    surprises = nodes = 0
    for move in range(workspace[ROOT].public_count):
        moment = workspace[MOMENTS + move]
        if moment.player == seat:
            moment.hands[seat] = hand
            usual = usual_move(moment, policy)
            looks = usual if usual <= PAT else PAT + count(DISCARDS[usual - PAT])
            differs = looks != workspace[ROOT].public_moves[move] % MOVE_KINDS
            surprises += int(differs and fraction(branch(key, move)) > _SURPRISE)
            nodes += 1
    return surprises, nodes


@routine
def _draw_world(workspace: Array, key: int, policy: RolloutPolicy) -> int:
    """Make `WORLD` a game that the root's player cannot tell from it. Returns the nodes spent."""
    root, world = workspace[ROOT], workspace[WORLD]
    workspace[WORLD] = workspace[MOMENTS]
    seat, spent = int(root.player), int(root.public_count)
    left = DECK & ~int(root.hands[seat])
    for other in range(root.num_players):
        hand, fewest = int(root.hands[seat]), LONGEST_HAND
        for _ in range(_MOST_TRIES if other != seat else 0):
            key = branch(key, 0)
            drawn_hand, surprises = pick_cards(left, HAND_SIZE, branch(key, 1)), 0
            if holds(root.in_hand, other):
                surprises, nodes = _surprises(workspace, other, drawn_hand, branch(key, 2), policy)
                spent += nodes
            if surprises < fewest:
                hand, fewest = drawn_hand, surprises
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
        sim.play(world, usual_move(world, policy))
        spent += 1
    return spent


def retraced(root: Array) -> Array:
    """A workspace for the one record of this array."""
    workspace = np.empty(WORKSPACE_SIZE, root.dtype)
    workspace[ROOT] = root[0]
    _retrace(workspace)
    return workspace


@kernel
def draw_worlds(
    workspace: Array, policy: RolloutPolicy, key: int, first_number: int, worlds: Array
) -> int:
    """Fill in the worlds of the numbers from `first_number` up. Returns the nodes spent."""
    nodes = 0
    for index in range(len(worlds)):
        nodes += _draw_world(workspace, branch(key, first_number + index), policy)
        worlds[index] = workspace[WORLD]
    return nodes
