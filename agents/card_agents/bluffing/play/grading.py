"""The columns that come from grades: a move's loss, and a bluff's gain without a control."""

import numpy as np

from card_agents.bluffing.columns import Columns, filled
from card_agents.bluffing.definitions import Criteria
from card_agents.games.fifty_two.spots import read_spots
from card_agents.games.fifty_two.theory.action_values import action_values_for
from card_agents.games.fifty_two.theory.model import one_game
from card_envs.compiled import Array


def grade_columns(
    criteria: Criteria, columns: Columns, observations: Array, masks: Array, records: Array
) -> Columns:
    """For some judged decisions, with what their players saw."""
    values, off_path = action_values_for(criteria.options)(observations, masks, records)
    passive = criteria.passive_actions(read_spots(observations, masks, one_game(criteria.options)))
    rows = np.arange(len(values))
    chosen = values[rows, columns["action"]]
    gain = np.where(columns["aggressive"], chosen - values[rows, passive], np.nan)
    return filled(loss=np.fmax.reduce(values, axis=1) - chosen, graded_gain=gain, off_path=off_path)
