"""Agents for the tests of rankings. Ray's workers import them too."""

import numpy as np

KING, QUEEN, JACK = range(3)


def kuhn_player(bets, calls):
    """In Kuhn poker, it bets with some cards, and calls a bet with others."""

    def act(observations, masks):
        card, faces_bet = observations[:, 3:7].argmax(axis=1), observations[:, 8::2].any(axis=1)
        return np.where(faces_bet, np.isin(card, calls), np.isin(card, bets)).astype(int)

    return act


# With two players, each beats the next and the last beats the first: by 1/4, 1/6 and 1/12.
CYCLE = {
    "bluffer": kuhn_player([KING, JACK], [KING]),
    "folder": kuhn_player([KING], [KING]),
    "caller": kuhn_player([KING], [KING, QUEEN]),
}


def lowest(observations, masks):
    return masks.argmax(axis=1)


def highest(observations, masks):
    return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)


class Slow:
    slow = True
    decisions = 0  # Of all instances in this process.

    def play(self, turn):
        Slow.decisions += len(turn.masks)
        return turn.masks.argmax(axis=1)
