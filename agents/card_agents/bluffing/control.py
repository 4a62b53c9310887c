"""The control: the same agent on the same deals, with its bluffs replaced by the passive move.

Up to a game's first bluff the two make the same moves, so the control starts from there. It ends
with that game, also in a session.
"""

from collections.abc import Sequence

import numpy as np

from card_agents.agent.base import Agent, ask
from card_agents.bluffing.definitions import Aggression, Definition
from card_agents.bluffing.episodes import Episodes, settled_chips
from card_agents.bluffing.moments import Moments, passive_actions, spots_in
from card_agents.games.fifty_two.spots import MOVE_OF
from card_agents.games.support import Luck
from card_envs.compiled import Array
from card_envs.games.fifty_two.actions import CALL, CHECK, FOLD, PAT
from card_envs.games.fifty_two.options import MOST_DRAWN, Options

# No need to judge these: they are never aggressive.
_QUIET = np.isin(MOVE_OF, [FOLD, CHECK, CALL, PAT + MOST_DRAWN])


def control_chips(
    first_bluffs: Moments,
    judged_by: Array,
    agents: Sequence[Agent],
    definitions: Sequence[Definition],
    threshold: float,
    luck: Luck | None = None,
) -> Array:
    """The control's chips when each game ends. `definitions[judged_by]` found each bluff.

    With `luck`, they are less its luck after the bluff.
    """
    episodes = first_bluffs.resume(agents)
    seats, phases, games = (
        episodes.batch.records[field].copy() for field in ("player", "phase", "games_played")
    )
    chips = np.zeros(len(seats))

    def restrained(rows: Array) -> Array:
        actions = np.zeros(episodes.batch.num_envs, np.int64)
        for number, agent, own in episodes.turns(rows):
            # The control's own moves do not follow the agent's probabilities.
            wanted = bool(luck) and number > 0
            actions[own], known = ask(agent, episodes.batch, episodes.step, own, wanted)
            if number == 0:
                in_channel = episodes.batch.records["phase"][own] == phases[episodes.numbers[own]]
                loud = own[in_channel & ~_QUIET[actions[own]]]
                bluffs = _bluffs_among(episodes, loud, actions, definitions, judged_by)
                if bluffs.size:
                    actions[bluffs] = passive_actions(episodes, bluffs, threshold)
            if luck:
                chips[episodes.numbers[own]] -= episodes.luck_in(luck, own, actions[own], known)
        return actions

    for done, rows in enumerate(episodes.rounds()):
        episodes.move(restrained(rows) if done else passive_actions(episodes, rows, threshold))
        records = episodes.batch.records
        over = rows[records["games_played"][rows] != games[episodes.numbers[rows]]]
        numbers = episodes.numbers[over]
        chips[numbers] += settled_chips(records, over, seats[numbers])
        episodes.stop(over)
    return chips


def _bluffs_among(
    episodes: Episodes,
    rows: Array,
    actions: Array,
    definitions: Sequence[Definition],
    judged_by: Array,
) -> Array:
    if not rows.size:
        return rows
    spots, options = spots_in(episodes, rows), episodes.batch.options
    assert isinstance(options, Options)
    aggression = Aggression.of(spots, actions[rows], options)
    verdicts = [definition.judge(spots, aggression).bluff for definition in definitions]
    bluffs: Array = rows[np.choose(judged_by[episodes.numbers[rows]], verdicts)]
    return bluffs
