"""How a run bluffs at each point of its training."""

from collections.abc import Sequence
from typing import Any

from tqdm import tqdm

from card_agents.bluffing.definitions import Criteria
from card_agents.bluffing.plain_tables import plain_tables
from card_agents.stats.figures import figures
from card_agents.stats.intervals import Rows


def by_training(
    points: Sequence[str],
    opponents: Any,
    criteria: Criteria,
    hands: int,
    progress: bool,
    **about: Any,
) -> Rows:
    """The rows of `by_spot` for each `FOLDER@STEPS`. By default a point plays its copies."""
    rows = Rows()
    for point in tqdm(points, "training", unit="point", leave=False, disable=not progress):
        tables = plain_tables(point, opponents or point, criteria, hands, None, **about)
        loss = {name: tables["play"][0][name] for name in figures("mean_loss")}
        steps = {"training_steps": int(point.rpartition("@")[2])}
        rows += [steps | row | loss for row in tables["by_spot"]]
    return rows
