import numpy as np
import pytest

from card_agents.games.fifty_two import cfr

# Kuhn poker's ends by their passes and bets: what the first player gets for sure, and the stake.
ENDS = {"pp": (0, 1), "pbp": (-1, 0), "pbb": (0, 2), "bp": (1, 0), "bb": (0, 2)}


def kuhn():
    tree, ends = cfr.GameTree(2), []

    def unfold(line, sequences):
        if line in ENDS:
            tree.leaves.append(sequences)
            ends.append(ENDS[line])
            return
        player = len(line) % 2
        for move, made in zip("pb", tree.choice(player, line, sequences[player], 2), strict=True):
            unfold(line + move, [made if seat == player else sequences[seat] for seat in (0, 1)])

    unfold("", [0, 0])
    dealt = (1 - np.eye(3)) / 6
    edge = dealt * np.sign(np.arange(3)[:, None] - np.arange(3))
    sure, stake = np.array(ends, float).T
    return cfr.Duel(tree, dealt, edge[None], sure, stake, np.zeros(len(ends), int))


def test_kuhn_poker_is_worth_minus_one_eighteenth():
    game = kuhn()
    strategies = cfr.solve(game, 1000)
    assert cfr.payoffs(game, strategies) == pytest.approx([-1 / 18, 1 / 18], abs=1e-5)
    assert cfr.exploitability(game, strategies) < 3e-4


@pytest.mark.parametrize("iterations", [0, 3, 30, 300])
def test_exploitability_in_kuhn_poker_is_open_spiels(iterations):
    pyspiel = pytest.importorskip("pyspiel")
    from open_spiel.python import policy
    from open_spiel.python.algorithms.exploitability import exploitability

    game, theirs = kuhn(), pyspiel.load_game("kuhn_poker")
    strategies, table = cfr.solve(game, iterations), policy.TabularPolicy(theirs)
    for strategy, choices in zip(strategies, game.tree.choices, strict=True):
        for line, choice in choices.items():
            for card in range(3):
                table.policy_for_key(f"{card}{line}")[:] = strategy[choice.moves, card]
    assert cfr.exploitability(game, strategies) == pytest.approx(exploitability(theirs, table))


def test_a_player_who_forgets_a_move_is_refused():
    tree = cfr.GameTree(1)
    left, right = tree.choice(0, "start", 0, 2)
    tree.choice(0, "later", left, 2)
    with pytest.raises(ValueError, match="remember"):
        tree.choice(0, "later", right, 2)
