"""The compiled loop: play games by the network, and add up the gradient of their lambda-returns."""

import functools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from card_agents.networks.value.model import Model, Ratings, best_of
from card_agents.networks.value.network import Network, sigmoid
from card_envs.compiled import Array, kernel, namespace, rule
from card_envs.compiled.chance import below, branch, fraction
from card_envs.compiled.primitives import LANES, scratch, take_number
from card_envs.compiled.vectors import card_row, store
from card_envs.engine.actions import is_legal
from card_envs.engine.history import new_histories
from card_envs.engine.sim import LIVE
from card_envs.engine.threads import open_gate
from card_envs.games.shared.macro_moves import action_of, length_of

STEPS, WON, RETURN, MOVES, LOSS = range(5)  # What is noted of each game.
_CHOICES = -7  # A branch of a game's key that neither the game nor the engine uses.


class Round(NamedTuple):
    """The games between two updates. The threads share it."""

    blank: Array
    key: int
    exploration: float
    gamma: float
    td_lambda: float
    next_game: Array  # A counter, by which each thread takes its games.
    results: Array


class Workspace(NamedTuple):
    """What one thread works on."""

    game: Array
    history: Array
    rewards: Array
    ratings: Ratings
    afterstates: Array  # The description after each move of the game at hand,
    best_values: Array  # the value of the best move there,
    explored: Array  # and whether the move was a random one.
    gradient: Array


def new_workspace(model: Model, network: Network, max_steps: int, gradient: Array) -> Workspace:
    return Workspace(
        model.new_records(1),
        new_histories(1, max_steps + 1)[0],
        np.zeros(1),
        model.new_ratings(network),
        model.new_descriptions(max_steps),
        np.zeros(max_steps),
        np.zeros(max_steps, bool),
        gradient,
    )


@rule
def cross_entropy(logit: float, target: float) -> float:
    return max(logit, 0.0) - target * logit + math.log1p(math.exp(-abs(logit)))


@rule
def _copy(target: Array, source: Array) -> None:
    for start in range(0, len(source), LANES):
        store(target, start, card_row(source, start))


@functools.cache
def loop_for(model: Model) -> Callable[..., None]:
    sim, rules = model.sim, model.rules

    @rule
    def play(key: int, this: Round, network: Network, work: Workspace) -> int:
        """Play the game of this key, and return how many moves it took."""
        game, history, ratings, legal = work.game[0], work.history, work.ratings, scratch()
        sim.deal(game, this.blank[0], key, history)
        ending, made = sim.legal_actions(game, history, legal), 0
        while ending == LIVE:
            size = rules.rate(game, legal, network, ratings, legal[:0])
            if not size:
                break
            chance, chosen = branch(branch(key, _CHOICES), made), best_of(ratings, size)
            work.best_values[made] = ratings.values[chosen]
            work.explored[made] = size > 1 and fraction(chance) < this.exploration
            if work.explored[made]:
                chosen = below(branch(chance, 0), size)
            _copy(work.afterstates[made], ratings.descriptions[chosen])
            move, made = ratings.moves[chosen], made + 1
            for place in range(length_of(move)):
                if not is_legal(legal, action_of(move, place)):
                    break  # `no_repeat` or `max_steps` bars the rest.
                sim.step(game, action_of(move, place), history, work.rewards)
                ending = sim.legal_actions(game, history, legal)
        return made

    @rule
    def learn(made: int, this: Round, network: Network, work: Workspace) -> float:
        """Go through the game from its end, and return the sum of its losses."""
        target, loss = rules.final_value(work.game[0], network), 0.0
        for move in range(made - 1, -1, -1):
            afterstate, found = work.afterstates[move], work.ratings.activations
            logit = rules.forward(network, afterstate, found)
            rules.backward(network, afterstate, found, sigmoid(logit) - target, work.gradient)
            loss += cross_entropy(logit, target)
            # What follows a random move says nothing of the best one.
            onward = 0.0 if work.explored[move] else this.td_lambda
            target = this.gamma * ((1 - onward) * work.best_values[move] + onward * target)
        return loss

    halves = namespace(f"td_with_{rules.name}", play=play, learn=learn)

    @kernel
    def play_and_learn(this: Round, network: Network, work: Workspace, gate: Array) -> None:
        open_gate(gate)
        while True:
            number = take_number(this.next_game, 0)
            if number >= len(this.results):
                return
            result, game = this.results[number], work.game[0]
            made = halves.play(branch(this.key, number), this, network, work)
            result[MOVES], result[LOSS] = made, halves.learn(made, this, network, work)
            result[STEPS], result[WON] = game.steps, sim.winners(game)
            result[RETURN] = sim.score(game, 0)

    return play_and_learn
