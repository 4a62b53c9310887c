"""Evaluate two of OpenSpiel's algorithms on a single hand of Fifty-Two.

They are neural fictitious self-play (NFSP) and information set Monte Carlo tree search (IS-MCTS).
This needs the extras `openspiel` and `train`, and the package `dm-tree`.

python docs/examples/open_spiel_algorithms.py
"""

import argparse

import numpy as np
import torch
from open_spiel.python import rl_environment
from open_spiel.python.algorithms import ismcts, mcts
from open_spiel.python.pytorch import nfsp

import card_agents
import card_envs

GAME, OPTIONS = "FiftyTwoBluff-v0", {"num_players": 2, "max_hands": 1}


def train_nfsp(game, episodes: int, seed: int) -> list[nfsp.NFSP]:
    """Train by self-play. The `features` observation is small, and already sums up the past."""
    seen = rl_environment.ObservationType.OBSERVATION
    env = rl_environment.Environment(game, observation_type=seen)
    env.seed(seed)  # The constructor takes a seed too, but ignores it.
    size, actions = game.observation_tensor_size(), game.num_distinct_actions()
    settings = {
        "hidden_layers_sizes": [128],
        "reservoir_buffer_capacity": 20_000,
        "anticipatory_param": 0.5,
        "optimizer_str": "adam",
        "rl_learning_rate": 1e-3,
        "sl_learning_rate": 3e-3,
        "learn_every": 16,
        "epsilon_decay_duration": episodes // 2,
    }
    seats = range(game.num_players())
    learners = [nfsp.NFSP(seat, size, actions, seed=seed + seat, **settings) for seat in seats]
    for _ in range(episodes):
        step = env.reset()
        while not step.last():
            step = env.step([learners[step.current_player()].step(step).action])
        for learner in learners:
            learner.step(step)
    return learners


def average_policy(learner: nfsp.NFSP):
    """Make an agent of the learner's average policy. It can play in any seat."""

    def probabilities(observation: np.ndarray, mask: np.ndarray) -> np.ndarray:
        known = {"info_state": observation, "legal_actions": np.flatnonzero(mask)}
        by_seat = {name: {learner.player_id: value} for name, value in known.items()}
        step = rl_environment.TimeStep(by_seat, None, None, rl_environment.StepType.MID)
        with learner.temp_mode_as(nfsp.MODE.AVERAGE_POLICY):
            return learner.step(step, is_evaluation=True).probs

    return lambda observations, masks: np.array(list(map(probabilities, observations, masks)))


class InformationSetSearch:
    slow = True  # Evaluation then gives the agent only a few games at a time.

    def __init__(self, game, simulations: int, seed: int) -> None:
        self.game, random = game, np.random.RandomState(seed)
        rollouts = mcts.RandomRolloutEvaluator(1, random)
        self.bot = ismcts.ISMCTSBot(game, rollouts, 4.0, simulations, random_state=random)
        self.bot.set_resampler(lambda state, seat: state.resample_from_infostate(seat, random.rand))

    def play(self, turn) -> list[int]:
        # The hidden cards in a turn's snapshot are reshuffled, so the bot cannot cheat.
        states = (self.game.state_from(turn.snapshot[row]) for row in range(len(turn.masks)))
        return [self.bot.step(state) for state in states]


def report(name: str, agent, games: int) -> None:
    figures = card_agents.evaluate(agent, GAME, games, opponents="random", **OPTIONS).summary()
    mean = f"{figures['mean_return']:.2f}"
    if interval := figures["mean_return_interval"]:  # With too few games there is no interval.
        mean += f" ({interval[0]:.2f} to {interval[1]:.2f})"
    print(f"{name}: {mean} antes a game from random play, over {games:,} games")


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=20_000)
    parser.add_argument("--simulations", type=int, default=100)
    parser.add_argument("--games", type=int, default=10_000)
    parser.add_argument("--search-games", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args(arguments)
    torch.set_num_threads(1)
    game = card_envs.make_open_spiel(GAME, **OPTIONS)
    report("random", "random", given.games)
    report("NFSP", average_policy(train_nfsp(game, given.episodes, given.seed)[0]), given.games)
    search = InformationSetSearch(game, given.simulations, given.seed)
    report("IS-MCTS", search, given.search_games)


if __name__ == "__main__":
    main()
