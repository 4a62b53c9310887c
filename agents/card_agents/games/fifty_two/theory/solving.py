"""Solving the whole game: one hand at a time by CFR, with edges for what follows.

Each round works on the pot at which one player could gain most, counted by how often it comes up.
"""

import numpy as np
from tqdm import tqdm

from card_agents.games.fifty_two.theory.cfr import DiscountedCfr
from card_agents.games.fifty_two.theory.model import Course, Model
from card_agents.games.fifty_two.theory.ranges import Chances, chances_of
from card_agents.games.fifty_two.theory.stages import Stages, as_table, nearest_stages
from card_agents.games.fifty_two.theory.tree import normalized
from card_envs.compiled import Array

_Stage = tuple[int, bool]  # The number of a pot, and whether the hand is the last.
# It stops once one player could gain less than this, in antes a game,
_ENOUGH, _ENOUGH_IF_LARGE = 0.0005, 0.003
_MOST_WORK = 5e8  # or after so many iterations times sequences,
_MOST_ITERATIONS = 30_000
_FEWEST_ITERATIONS, _FEWEST_IF_LARGE = 400, 60  # In a round.
_MOST_STAGES = 12
_RAREST = 1e-3  # A line that a bucket takes more rarely is stored without mixing.


class _Solving:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._solvers: dict[_Stage, DiscountedCfr] = {}
        self._chances: dict[_Stage, Chances] = {}
        self.tables: dict[_Stage, Array] = {}

    def improve(self, stage: _Stage, later: Array) -> int:
        """Gives the iterations that it took."""
        model, options, (pot, last) = self._model, self._model.options, stage
        if stage not in self._solvers:
            alike = (options.betting, options.declare) == ("coin", "simultaneous")
            self._solvers[stage] = DiscountedCfr(
                model.tree, model.deal, alike and model.players > 2
            )
        solver = self._solvers[stage]
        fewest = _FEWEST_IF_LARGE if model.is_large else _FEWEST_ITERATIONS
        iterations = max(fewest, solver.iterations // 3)
        solver.run(model.payoffs(pot, model.no_edges if last else later), iterations)
        self.tables[stage] = as_table(solver.average(_RAREST))
        strategy = normalized(model.tree, self.tables[stage])
        self._chances[stage] = chances_of(model.tree, model.deal, strategy)
        return iterations

    def play(self, pot: int, last: bool) -> Chances:
        return self._chances[self._nearest((pot, last))]

    def weakest(self, course: Course) -> tuple[_Stage, float]:
        """The stage to work on next, and about what one player can gain in a game."""
        model, gains = self._model, dict[_Stage, float]()
        matters = course.visits * model.pots > 1e-5
        for last, pot in np.argwhere(matters).tolist():
            later = model.no_edges if last else course.later
            gains[pot, bool(last)] = model.gain_in_one_hand(pot, self.play(pot, bool(last)), later)
        losses = {
            stage: gain * course.visits[int(stage[1]), stage[0]] for stage, gain in gains.items()
        }
        worst = max(losses, key=lambda stage: losses[stage])
        nearest = self._nearest(worst)
        # A pot gets a stage of its own once the nearest does much worse there than at home.
        at_home = gains.get(nearest, 0) * model.pots[worst[0]] / model.pots[nearest[0]]
        is_new = gains[worst] > 2 * at_home and len(self.tables) < _MOST_STAGES
        return worst if is_new else nearest, sum(losses.values())

    def _nearest(self, stage: _Stage) -> _Stage:
        pots, last = map(np.array, zip(*self.tables, strict=True))
        at = self._model.pots[stage[0]], np.array(stage[1])
        return [*self.tables][int(nearest_stages(self._model.pots[pots], last, *at))]


def solve(model: Model) -> tuple[Stages, float]:
    """The solution, and about what one player can still gain against it, in antes a game."""
    solving, later = _Solving(model), model.no_edges
    stage = model.first_pot, model.options.max_hands == 1
    enough = _ENOUGH_IF_LARGE if model.is_large else _ENOUGH
    budget, done = min(int(_MOST_WORK / len(model.tree.owners)), _MOST_ITERATIONS), 0
    with tqdm(total=budget, desc="solving for equilibrium", leave=False, delay=1) as bar:
        while done < budget:
            done += (iterations := solving.improve(stage, later))
            course = model.course([solving.play])
            (stage, gain), later = solving.weakest(course), course.later
            if gain < enough:
                break
            bar.set_postfix_str(f"gain {gain:.4f}, aim {enough:.4f}", refresh=False)
            bar.update(min(iterations, budget - bar.n))
    return Stages.of(model, solving.tables), float(gain)
