"""The ways in which a report's tables divide decisions among their rows."""

import numpy as np

from card_agents.bluffing.definitions import KINDS, SPOTS, period_of, was_shown
from card_agents.bluffing.tally.breakdown import Row, Split
from card_envs.games.fifty_two.state import PHASES

_EQUITY_STEPS = 20
_MOVES = "passive", "aggressive", "bluff"

SEAT = Split(lambda sample: sample["seat"], lambda level: {"seat": level})
POSITION = Split(lambda sample: sample["position"], lambda level: {"position": level})
SPOT = Split(lambda sample: sample["spot"], lambda level: {"spot": SPOTS[level]})
SHOWN = Split(lambda sample: was_shown(sample["outcome"]), lambda level: {"shown": bool(level)})
KIND = Split(lambda sample: sample["bluff_kind"], lambda level: {"bluff_kind": KINDS[level]})
WILD_CARDS = Split(lambda sample: sample["wild_cards"], lambda level: {"wild_cards": level})
PHASE = Split(lambda sample: sample["phase"], lambda level: {"phase": PHASES[level]})
AGGRESSIVE = Split(lambda sample: sample["aggressive"], lambda level: {"move": _MOVES[level]})
MOVE = Split(  # A bluff is by the threshold, and "aggressive" then means the other such moves.
    lambda sample: sample["aggressive"].astype(int) + sample["threshold_bluff"], AGGRESSIVE.labels
)
POT = Split(  # By doublings.
    lambda sample: np.maximum(np.frexp(sample["pot"])[1], 0),
    lambda level: {"pot_from": 2**level // 2, "pot_below": 2**level},
)
EQUITY = Split(
    lambda sample: np.minimum(sample["equity"] * _EQUITY_STEPS, _EQUITY_STEPS - 1),
    lambda step: {"equity_from": step / _EQUITY_STEPS, "equity_below": (step + 1) / _EQUITY_STEPS},
)


def by_period(session_games: int) -> Split:
    """By the fifths of a session."""

    def labels(period: int) -> Row:
        games = np.arange(1, session_games + 1)
        games = games[period_of(games, session_games) == period]
        return {"first_game": int(games[0]), "last_game": int(games[-1])}

    return Split(lambda sample: period_of(sample["session_game"], session_games), labels)
