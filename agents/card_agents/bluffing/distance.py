"""How far an agent is from right play."""

from typing import Any, NamedTuple

import numpy as np

from card_agents.agent.base import Agent, Policy
from card_agents.bluffing.antes import Antes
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
from card_agents.games.fifty_two.equilibrium_agent import Equilibrium
from card_agents.games.fifty_two.fictitious_play import FictitiousPlay
from card_agents.games.fifty_two.theory.aivat import require_model
from card_agents.games.fifty_two.theory.model import Model, is_large, why_unsolved
from card_agents.games.fifty_two.theory.probing import is_built_in, stages_of
from card_agents.games.fifty_two.theory.response import Response, train_response
from card_agents.stats.figures import figures
from card_agents.stats.intervals import Rows, Sums
from card_envs.engine.inputs import read_seed
from card_envs.errors import InputError
from card_envs.games.fifty_two.options import Options
from card_envs.options import Flag, Whole

EXACT, LOWER_BOUND = "exact within buckets", "lower bound"
STAND_IN = "estimate for a stand-in"  # Only in logs of versions 1 and 2.
RESPONSE_HANDS, _FEW_RESPONSE_HANDS = 300_000, 6000
RESPONSES = Whole(0, HANDS.high)
_TRAINED_FOR_EACH_TESTED, _TRAINED_FOR_EACH_COMPARED = 3, 20
_SHARE_BESIDE_A_MODEL = 4
_WORTH_A_LARGE_MODEL = 100_000  # A report with fewer response hands is meant to be quick.


def with_features(options: Options) -> Options:
    if options.observation != "features":
        raise InputError("exploitability and self-play need observation='features'")
    return options


def _why_not_exact(agent: Agent, options: Options) -> str | None:
    """The model holds a table of its own buckets, lines and discards, and no other way to play."""
    if reason := why_unsolved(options):
        return reason
    if type(agent) is Equilibrium and is_built_in(agent) and agent.options == options:
        return None
    return "the model holds the play of no agent exactly but that of equilibrium"


class _InModel:
    """A policy's play in the model, and the model's best response to it."""

    def __init__(self, agent: Policy, options: Options) -> None:
        self._options, model = options, Model(options)
        self._stages = stages_of(agent, options, model)
        self._model = model.with_buckets(self._stages.buckets)  # A stored solution has its own.
        self._edges, self._later = self._model.response(self._stages.play_in(self._model))

    def exact_row(self) -> dict[str, Any]:
        model, pot = self._model, self._model.first_pot
        as_last = self._stages.play_in(model)(pot, True)
        in_one_hand = model.gain_in_one_hand(pot, as_last, model.no_edges)
        return {
            "kind": EXACT,
            "game": f"the whole game, in the model with {len(model.deal.priors)} buckets",
            **figures("chips_a_hand", in_one_hand),
            **figures("chips_a_game", self._edges[:, pot].mean()),
            **dict.fromkeys(("games", "response_hands", "chips_a_game_median")),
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
    with_model: bool


def _trial(match: Evaluation, hands: int, label: str | None) -> tuple[Sums, Antes]:
    """A response's games, hands and chips, less their luck if it is measured."""
    sums, counter, antes = Sums(("games", "hands", "chips")), HandCounter(), Antes(match.options)
    for _ in play_hands(match, max(hands, 1), counter, label):
        games = np.full_like(counter.chips, match.options["session_games"])
        sums.add(np.array([games, counter.hands, counter.chips]).sum(axis=2))
        antes.add("chips_a_game", {}, (counter.chips / games).ravel())
    return sums, antes


def _by_response(
    agent: Agent, options: Options, in_model: _InModel | None, effort: _Effort
) -> dict[str, Any]:
    """What the better response wins on deals that it has not met. The agent's own share is 0."""
    hands, seed = effort.hands, effort.seed + 1
    # Beside a response to the agent's own stages, the learner is there only for its later hands.
    practice = max(hands // _SHARE_BESIDE_A_MODEL, 1) if in_model else hands
    learner = FictitiousPlay(options, practice, seed, rival=agent)
    learner.train(practice, "best response" if effort.progress else None)
    best: Agent = learner.greedy()
    if effort.with_model and not in_model:
        in_model = _InModel(learner.imitation(), options)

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
    sums, antes = _trial(match, hands // _TRAINED_FOR_EACH_TESTED, label)
    row = {
        "kind": LOWER_BOUND,
        "game": "the whole game, with real cards" + ", by AIVAT" * effort.aivat,
        **sums.mean("chips_a_hand", "chips", "hands"),
        **sums.mean("chips_a_game", "chips", "games"),
        "games": int(sums.total("games")),
        "response_hands": max(hands, learner.hands),
    }
    return antes.judged(row, is_whole=True)


def _rows(agent: Agent, options: Options, effort: _Effort) -> Rows:
    exact, in_model = not _why_not_exact(agent, options), None
    if effort.with_model and (exact or effort.hands) and is_built_in(agent):
        in_model = _InModel(agent, options)
    rows = [in_model.exact_row()] if in_model and exact else []
    return rows + ([_by_response(agent, options, in_model, effort)] if effort.hands else [])


def exploitability(
    agent: Player,
    game: str | None = None,
    *,
    response_hands: int | None = None,
    seed: int = 0,
    progress: bool = False,
    aivat: bool = False,
    **options: Any,
) -> Rows:
    """What one player can win from a table of this agent's copies: a row for each `kind`.

    The lower bound is what a response wins with real cards, once it has trained for
    `response_hands`: by default 300,000, or 6,000 against a slow agent. `aivat` narrows its
    interval. Only `equilibrium` itself also gets the exact figure within buckets. 0 hands leave the
    lower bound out, but our other quick agents then get one from 6,000.
    """
    settled, seed = with_features(settle_options(game, options, agent)), read_seed(seed)
    player = loaded(agent, settled, seed)
    if response_hands is None:
        response_hands = _FEW_RESPONSE_HANDS if player.slow else RESPONSE_HANDS
    hands = RESPONSES.check("response_hands", response_hands)
    if Flag().check("aivat", aivat):
        require_model(settled)
    if not hands and is_built_in(player) and _why_not_exact(player, settled):
        hands = _FEW_RESPONSE_HANDS  # Else there would be no row, and ours cost little to ask.
    effort = _Effort(hands, seed, progress, bool(aivat), with_model=not why_unsolved(settled))
    return _rows(player, settled, effort)


def report_rows(
    agent: Agent, options: Options, response_hands: int, seed: int, progress: bool, aivat: bool
) -> tuple[Rows, str | None]:
    """A report's table `exploitability`, and why it has no exact figure, if it has none."""
    if options.observation != "features":
        return [], "it needs observation='features'"
    reason = _why_not_exact(agent, options)
    is_too_large = is_large(options) and response_hands < _WORTH_A_LARGE_MODEL
    if is_too_large and not reason:
        reason = f"so large a model is left out below {_WORTH_A_LARGE_MODEL:,} response hands"
    with_model = not (is_too_large or why_unsolved(options))
    return _rows(agent, options, _Effort(response_hands, seed, progress, aivat, with_model)), reason
