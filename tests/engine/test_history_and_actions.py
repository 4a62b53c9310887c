"""The short cuts in reading a history or a set of actions give what the plain way does."""

import numpy as np

from card_envs.engine.actions import MOST_ACTIONS, write_mask
from card_envs.engine.history import NEVER, has_seen, last_visit, new_histories, remember


def test_a_history_finds_just_the_positions_that_it_holds():
    random, history, visited = np.random.default_rng(0), new_histories(1, 50)[0], []
    # Some share a bit of the filter, and the small ones equal words of the header.
    fingerprints = [*range(12), *(number << 20 for number in range(1, 12))]
    for position in random.choice(fingerprints, 50).tolist():
        for fingerprint in fingerprints:
            visits = [place for place, each in enumerate(visited) if each == fingerprint]
            assert last_visit(history, fingerprint) == max(visits, default=NEVER)
            assert has_seen(history, fingerprint) == bool(visits)
        remember(history, 3, position)
        visited.append(position)


def test_a_mask_of_any_size_holds_the_legal_actions():
    random = np.random.default_rng(0)
    for size in range(1, MOST_ACTIONS + 1):
        flags = random.integers(2, size=MOST_ACTIONS) * (np.arange(MOST_ACTIONS) < size)
        mask = np.full(size, 9, np.int8)
        write_mask((flags.reshape(-1, 52) << np.arange(52)).sum(axis=1), mask)
        assert mask.tolist() == flags[:size].tolist()
