"""The solver on Kuhn poker, whose cards are dealt from one small deck."""

import numpy as np
import pytest

from card_agents.games.fifty_two.theory import cfr
from card_agents.games.fifty_two.theory.ranges import Deal, chances_of
from card_agents.games.fifty_two.theory.tree import FIRST, STOP, Shown, TreeBuilder


def kuhn(players):
    builder, sure, stakes = TreeBuilder(players), [], []

    def unfold(line, sequences):
        if len(line) < players + max(line.find("b"), 0):
            player = len(line) % players
            made = builder.choice(player, line, sequences[player], 2)
            for move, sequence in zip("pb", made, strict=True):
                unfold(line + move, [*sequences[:player], sequence, *sequences[player + 1 :]])
            return
        paid = np.array([1 + ("b" in line[seat::players]) for seat in range(players)])
        shows = paid == paid.max()
        builder.leaf(sequences, {seat: Shown(sequences[seat]) for seat in np.flatnonzero(shows)})
        sure.append(-paid)
        stakes.append(shows * paid.sum())

    unfold("", [*range(players)])
    # Each card's mark is a bit of its own, so different cards set one bit for each player.
    cards = np.arange(players + 1)
    deals = np.prod(cards[1:] + 1)
    coupling = (np.bitwise_count(np.arange(2 ** len(cards))) == players) / deals
    deal = Deal.of(np.ones(len(cards)), cards, 2**cards, coupling, np.eye(len(cards))[None])
    return builder, deal, cfr.Payoffs(np.array(sure, float), np.array(stakes, float))


def solved(players, iterations):
    """The strategy, what each player expects from it, and its NashConv."""
    builder, deal, payoffs = kuhn(players)
    solver = cfr.DiscountedCfr(tree := builder.tree(), deal)
    solver.run(payoffs, iterations)
    chances = chances_of(tree, deal, strategy := solver.average())
    expected = cfr.expected_payoffs(chances, payoffs)
    best = cfr.response_payoffs(chances, payoffs, cfr.Values(tree, deal))
    by_line = {
        line: strategy[tree.choices[number, FIRST] : tree.choices[number, STOP]]
        for line, number in builder.numbers.items()
    }
    return by_line, expected, (best - expected).sum()


def test_kuhn_poker_is_worth_minus_one_eighteenth():
    _, expected, nash_conv = solved(2, 1000)
    assert expected == pytest.approx([-1 / 18, 1 / 18], abs=1e-5)
    assert nash_conv < 6e-4


def test_three_players_come_to_an_equilibrium():
    _, expected, nash_conv = solved(3, 1000)
    assert expected[1] == pytest.approx(-1 / 48, abs=1e-4)  # The known value of the second seat.
    assert nash_conv < 1e-3


@pytest.mark.parametrize("players", [2, 3])
@pytest.mark.parametrize("iterations", [1, 4, 30, 300])
def test_nash_conv_is_open_spiels(players, iterations):
    pyspiel = pytest.importorskip("pyspiel")
    from open_spiel.python import policy
    from open_spiel.python.algorithms.exploitability import nash_conv

    by_line, _, ours = solved(players, iterations)
    theirs = pyspiel.load_game("kuhn_poker", {"players": players})
    table = policy.TabularPolicy(theirs)
    for line, shares in by_line.items():
        for card in range(players + 1):
            table.policy_for_key(f"{card}{line}")[:] = shares[:, card]
    assert ours == pytest.approx(nash_conv(theirs, table), abs=1e-5)


def test_a_player_who_forgets_a_move_is_refused():
    builder = TreeBuilder(1)
    left, right = builder.choice(0, "start", 0, 2)
    builder.choice(0, "later", left, 2)
    with pytest.raises(ValueError, match="remember"):
        builder.choice(0, "later", right, 2)
