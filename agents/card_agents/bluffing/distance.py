"""How far an agent is from right play."""

from typing import Any, NamedTuple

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
from card_agents.evaluation.protocol import TUNING_DEALS, Evaluation
from card_agents.games.fifty_two.fictitious_play import FictitiousPlay
from card_agents.games.fifty_two.theory.luck import require_model
from card_agents.games.fifty_two.theory.model import Model, is_large, why_unsolved
from card_agents.games.fifty_two.theory.probing import probe, stages_of
from card_agents.games.fifty_two.theory.response import Response, train_response
from card_agents.games.fifty_two.theory.stages import StagePolicy
from card_agents.stats import Rows, Sums, figures
from card_agents.tails import FirstReturns, warn_of_heavy_tails
from card_envs.compiled import Array
from card_envs.engine.inputs import read_seed
from card_envs.errors import InputError
from card_envs.games.fifty_two.options import Options
from card_envs.options import Flag, Whole

EXACT, LOWER_BOUND = "exact within buckets", "lower bound"
RESPONSE_HANDS = 300_000
RESPONSES = Whole(0, HANDS.high)
_TRAINED_FOR_EACH_TESTED, _TRAINED_FOR_EACH_COMPARED = 3, 20
_SHARE_BESIDE_A_MODEL = 4
_WORTH_A_LARGE_MODEL = 100_000  # A report with fewer response hands is meant to be quick.


def with_features(options: Options) -> Options:
    if options.observation != "features":
        raise InputError("exploitability and self-play need observation='features'")
    return options


def _why_not_exact(agent: Agent, options: Options) -> str | None:
    if reason := why_unsolved(options):
        return reason
    is_guts = options.betting == "coin" and not options.max_draw
    if agent.slow and options.players > 2 and not is_guts:
        return "the agent is too slow to be asked at every choice of so large a model"
    return None


class _InModel:
    """An agent's play in the model, and the exact best response to it."""

    def __init__(self, agent: Agent, options: Options) -> None:
        self._agent, self._options, model = agent, options, Model(options)
        self._stages = stages_of(agent, options, model)
        self._model = model.with_buckets(self._stages.buckets)  # A stored solution has its own.
        self._edges, self._later = self._model.response(self._stages.play_in(self._model))

    def row(self) -> dict[str, Any]:
        model, pot = self._model, self._model.first_pot
        as_last = self._stages
        if not as_last.last.any():
            as_last = probe(self._agent, self._options, model, [(pot, True)])
        in_one_hand = model.gain_in_one_hand(pot, as_last.play_in(model)(pot, True), model.no_edges)
        game = f"the whole game, in the model with {len(model.deal.priors)} buckets"
        if not isinstance(self._agent, StagePolicy) and self._options.max_hands > 1:
            game += ", as if it played every hand like a first"
        return {
            "kind": EXACT,
            "game": game,
            **figures("chips_a_hand", in_one_hand),
            **figures("chips_a_game", self._edges[:, pot].mean()),
            **dict.fromkeys(("games", "response_hands")),
        }

    def response(self, hands: int, seed: int) -> Agent:
        stages = train_response(self._model, self._stages, self._later, hands, seed)
        return Response(stages, self._options, seed)


class _Effort(NamedTuple):
    """What goes into the lower bound."""

    hands: int
    seed: int
    progress: bool
    aivat: bool


def _trial(match: Evaluation, hands: int, label: str | None) -> tuple[Sums, Array]:
    """A response's games, hands and chips, less their luck if it is measured; its first returns."""
    sums, counter, sample = Sums(("games", "hands", "chips")), HandCounter(), FirstReturns()
    for _ in play_hands(match, max(hands, 1), counter, label):
        games = np.full_like(counter.chips, match.options["session_games"])
        sums.add(np.array([games, counter.hands, counter.chips]).sum(axis=2))
        sample.add(counter.chips)
    return sums, sample.returns


def _by_response(
    agent: Agent, options: Options, in_model: _InModel | None, effort: _Effort
) -> dict[str, Any]:
    """What the better response wins on deals that it has not met. The agent's own share is 0."""
    hands, seed = effort.hands, effort.seed + 1
    # Beside the model's response, the learner is there for what an agent does only in later hands.
    practice = max(hands // _SHARE_BESIDE_A_MODEL, 1) if in_model else hands
    learner = FictitiousPlay(options, practice, seed, rival=agent)
    learner.train(practice, "best response" if effort.progress else None)
    best: Agent = learner.greedy()

    def winnings(response: Agent) -> Any:
        match = seat(response, agent, options, seed, TUNING_DEALS)
        sums, _ = _trial(match, hands // _TRAINED_FOR_EACH_COMPARED, None)
        return sums.mean("chips", "chips", "games")

    if in_model:  # Its response is nearly always the better, so only a clear lead unseats it.
        response = in_model.response(hands, seed)
        low, high = winnings(best)["chips_low"], winnings(response)["chips_high"]
        if low is None or high is None or low <= high:
            best = response
    match, label = seat(best, agent, options, seed, 1), "its trial" if effort.progress else None
    match = match.with_aivat() if effort.aivat else match
    sums, returns = _trial(match, hands // _TRAINED_FOR_EACH_TESTED, label)
    warn_of_heavy_tails(f"what a response wins from {agent.name}", returns)
    return {
        "kind": LOWER_BOUND,
        "game": "the whole game, with real cards" + ", by AIVAT" * effort.aivat,
        **sums.mean("chips_a_hand", "chips", "hands"),
        **sums.mean("chips_a_game", "chips", "games"),
        "games": int(sums.total("games")),
        "response_hands": max(hands, learner.hands),
    }


def _rows(agent: Agent, options: Options, exact: bool, effort: _Effort) -> Rows:
    in_model = _InModel(agent, options) if exact else None
    rows = [in_model.row()] if in_model else []
    return rows + ([_by_response(agent, options, in_model, effort)] if effort.hands else [])


def exploitability(
    agent: Player,
    game: str | None = None,
    *,
    response_hands: int = RESPONSE_HANDS,
    seed: int = 0,
    progress: bool = False,
    aivat: bool = False,
    **options: Any,
) -> Rows:
    """What one player can win from a table of this agent's copies: a row for each `kind`.

    The figure within buckets comes where `equilibrium` plays. The lower bound is what a response
    wins with real cards, once it has trained for `response_hands`; 0 leaves it out. `aivat`
    narrows its interval.
    """
    hands, seed = RESPONSES.check("response_hands", response_hands), read_seed(seed)
    settled = with_features(settle_options(game, options, agent))
    player = loaded(agent, settled, seed)
    if Flag().check("aivat", aivat):
        require_model(settled, [player])
    effort = _Effort(hands, seed, progress, bool(aivat))
    return _rows(player, settled, not _why_not_exact(player, settled), effort)


def report_rows(
    agent: Agent, options: Options, response_hands: int, seed: int, progress: bool, aivat: bool
) -> tuple[Rows, str | None]:
    """A report's table `exploitability`, and why it has no exact figure, if it has none."""
    if options.observation != "features":
        return [], "it needs observation='features'"
    reason = _why_not_exact(agent, options)
    if not reason and is_large(options) and response_hands < _WORTH_A_LARGE_MODEL:
        reason = f"so large a model is left out below {_WORTH_A_LARGE_MODEL:,} response hands"
    return _rows(agent, options, not reason, _Effort(response_hands, seed, progress, aivat)), reason
