"""Which hands `equilibrium` stays with under Fifty-Two's default rules. It plays no games."""

import numpy as np

from card_agents.files.tables import markdown_table
from card_agents.games.fifty_two.shapes import distinct_hands
from card_agents.games.fifty_two.theory.hand import hand_of
from card_agents.games.fifty_two.theory.solutions import solution_for
from card_agents.games.fifty_two.theory.tree import FIRST
from card_envs.cards import cards_of_ranks, members
from card_envs.games.fifty_two.options import Options
from card_envs.poker import evaluate_hands, hand_class, read_ranks
from shared.manual import Bench, benchmark

PLAYERS = range(2, 7)
# The kinds of hand in the book's game: wild cards from and to, and classes from and to.
KINDS = {
    "no wild, no pair": (0, 0, 0, 0),
    "no wild, a pair": (0, 0, 1, 1),
    "no wild, two pair": (0, 0, 2, 2),
    "no wild, three of a kind": (0, 0, 3, 3),
    "no wild, a straight or better": (0, 0, 4, 9),
    "one wild, making a pair": (1, 1, 1, 1),
    "one wild, making three of a kind": (1, 1, 3, 3),
    "one wild, making a straight": (1, 1, 4, 4),
    "one wild, making a flush or better": (1, 1, 5, 9),
    "two wilds, making three of a kind": (2, 2, 3, 3),
    "two wilds, making a straight or a flush": (2, 2, 4, 5),
    "two wilds, making four of a kind or better": (2, 2, 7, 9),
    "three wilds or more": (3, 5, 0, 9),
    "all": (0, 5, 0, 9),
}


def staying(_: Bench) -> str:
    """How often `equilibrium` stays in the first hand, from the least to the most by position."""
    (hands, copies), wilds, stays = distinct_hands(), Options().wilds, []
    held = np.bitwise_count(hands & cards_of_ranks(read_ranks(wilds)))
    classes = hand_class(evaluate_hands([members(hand) for hand in hands.tolist()], wilds))
    for players in PLAYERS:
        stages = solution_for(options := Options(num_players=players))
        coins = hand_of(options).tree.choices[:players, FIRST] + 1
        stays.append(stages.strategies[0, coins][:, stages.buckets] / 255)
    rows = []
    for kind, (fewest, most, lowest, highest) in KINDS.items():
        weights = copies * (fewest <= held) * (held <= most)
        weights = weights * (lowest <= classes) * (classes <= highest)
        shares = [np.rint(100 * each @ weights / weights.sum()).astype(int) for each in stays]
        cells = [" to ".join(map(str, sorted({each.min(), each.max()}))) for each in shares]
        rows.append([kind, f"{100 * weights.sum() / copies.sum():.1f}", *cells])
    return markdown_table(["hand", "% of hands", *(f"{n} players" for n in PLAYERS)], rows)


BLOCKS = {"staying": staying}
main = benchmark(__file__, __doc__, BLOCKS)

if __name__ == "__main__":
    main()
