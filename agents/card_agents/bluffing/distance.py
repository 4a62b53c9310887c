"""How far an agent is from right play."""

from typing import Any

import numpy as np

from card_agents.agent import Agent
from card_agents.bluffing.deals import (
    HANDS,
    HandCounter,
    Player,
    loaded,
    play_hands,
    seat,
    settle_options,
)
from card_agents.games.fifty_two import cfr, one_hand
from card_agents.games.fifty_two.fictitious_play import FictitiousPlay
from card_agents.stats import Rows, Sums, figures
from card_agents.tails import FirstReturns, warn_of_heavy_tails
from card_envs.engine.inputs import read_seed
from card_envs.errors import InputError
from card_envs.games.fifty_two.options import Options
from card_envs.options import Whole

EXACT, LOWER_BOUND = "exact within buckets", "lower bound"
RESPONSE_HANDS = 300_000
RESPONSES = Whole(0, HANDS.high)
_TRAINED_FOR_EACH_TESTED = 3


def with_features(options: Options) -> Options:
    if options.observation != "features":
        raise InputError("exploitability and self-play need observation='features'")
    return options


def _in_buckets(agent: Agent, options: Options) -> dict[str, Any]:
    game, strategies = one_hand.bucket_game(options), one_hand.strategies_of(agent, options)
    return {
        "kind": EXACT,
        **figures("chips_a_hand", cfr.exploitability(game, strategies)),
        **figures("chips_a_game"),
        **dict.fromkeys(("games", "response_hands")),
    }


def _by_response(
    agent: Agent, options: Options, hands: int, seed: int, progress: bool
) -> dict[str, Any]:
    """What a response wins on deals that it has not trained on. The agent's own share is 0."""
    learner = FictitiousPlay(options, hands, seed, rival=agent)
    learner.train(hands, "best response" if progress else None)
    trial, counter, sample = (
        seat(learner.greedy(), agent, options, seed, 1),
        HandCounter(),
        FirstReturns(),
    )
    sums, tested = Sums(("games", "hands", "chips")), max(hands // _TRAINED_FOR_EACH_TESTED, 1)
    for _ in play_hands(trial, tested, counter, "its trial" if progress else None):
        by_game = np.array([np.ones_like(counter.chips), counter.hands, counter.chips])
        sums.add(by_game.sum(axis=2))
        sample.add(counter.chips)
    warn_of_heavy_tails(f"what a response wins from {agent.name}", sample.returns)
    return {
        "kind": LOWER_BOUND,
        **sums.mean("chips_a_hand", "chips", "hands"),
        **sums.mean("chips_a_game", "chips", "games"),
        "games": int(sums.total("games")),
        "response_hands": learner.hands,
    }


def exploitability(
    agent: Player,
    game: str | None = None,
    *,
    response_hands: int = RESPONSE_HANDS,
    seed: int = 0,
    progress: bool = False,
    **options: Any,
) -> Rows:
    """What one player can win from a table of this agent's copies: a row for each `kind`.

    The figure within buckets comes where `equilibrium` plays, and is for a single hand. The lower
    bound is for the whole game, from a response trained for `response_hands`; 0 leaves it out.
    """
    hands, seed = RESPONSES.check("response_hands", response_hands), read_seed(seed)
    settled = with_features(settle_options(game, options, agent))
    player = loaded(agent, settled, seed)
    rows = [] if one_hand.why_unsolved(settled) else [_in_buckets(player, settled)]
    return rows + ([_by_response(player, settled, hands, seed + 1, progress)] if hands else [])


def report_rows(agent: Agent, options: Options, **settings: Any) -> tuple[Rows, str | None]:
    """A report's table `exploitability`, and why it has no exact figure, if it has none."""
    has_features = options.observation == "features"
    rows = exploitability(agent, **settings, **options.as_dict()) if has_features else []
    return rows, one_hand.why_unsolved(options)
