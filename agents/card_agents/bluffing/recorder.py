"""Following games decision by decision, and judging each decision."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from card_agents.bluffing.control import LeadIn, control_chips
from card_agents.bluffing.deals import HandCounter
from card_agents.bluffing.definitions import Definition
from card_agents.evaluation.matches import Outcome
from card_agents.evaluation.protocol import TABLE_SEEDS
from card_agents.games.fifty_two.charts import charts_for
from card_agents.games.fifty_two.spots import MOVE_OF, Spots, aggressive_moves, read_spots
from card_agents.on_features import features_in
from card_envs import Batch, Step
from card_envs.compiled import Array
from card_envs.engine.batch import Snapshot
from card_envs.games.fifty_two.options import Options
from card_envs.games.fifty_two.state import OVER

OUTCOMES = ("folded", "uncontested", "won showdown", "lost showdown")
FOLDED, UNCONTESTED, WON, LOST = range(len(OUTCOMES))


class DecisionRecorder(HandCounter):
    """After each part of an evaluation, `columns` holds its decisions, in the order of play.

    Unless it is to keep `everything`, they are the studied agent's, with what the figures need.
    """

    columns: dict[str, Array]

    def __init__(
        self,
        options: Options,
        definitions: Mapping[str, Definition],
        threshold: float,
        everything: bool,
    ) -> None:
        super().__init__()
        self._batches: dict[str, list[Array]] = defaultdict(list)
        self._options, self._definitions, self._threshold = options, definitions, threshold
        self._everything = self.wants_probabilities = everything

    def dealt(self, batch: Batch, seeds: Sequence[int], deals: Sequence[int] | None) -> None:
        super().dealt(batch, seeds, deals)
        games, players = batch.num_envs, batch.num_players
        # Each step's actions, if an agent has memory. The last row is the step under way.
        self._actions = [np.zeros(games, np.int8)]
        self._decisions: dict[str, list[Array]] = defaultdict(list)
        self._ends: dict[str, list[Array]] = defaultdict(list)
        self._hand, self._size = np.zeros(games, np.int64), 0
        self._chips, self._chips_before_hand = np.zeros((2, games, players))
        # For each definition: the phases with a bluff so far, and each first bluff's moment.
        self._bluffed = {name: np.zeros((games, OVER), bool) for name in self._definitions}
        self._firsts: dict[str, list[tuple[Snapshot, Array, Array]]] = defaultdict(list)

    def chose(
        self, batch: Batch, step: Step, rows: Array, actions: Array, probabilities: Array | None
    ) -> None:
        self._actions[-1][rows] = actions
        studied = step.player[rows[0]] == self.seats[rows[0]]
        if not (studied or self._everything):
            return
        spots = read_spots(features_in(batch, step, rows), step.action_mask[rows], self._options)
        aggressive, games = aggressive_moves(spots, self._options), batch.records
        new = {
            "row": rows,
            "hand": self._hand[rows],
            "step": games["steps"][rows],
            "seat": step.player[rows],
            "position": spots.position,
            "phase": spots.phase,
            "pot": games["pot"][rows],
            "equity": spots.equity,
            "could_be_aggressive": aggressive.any(axis=1),
            "aggressive": aggressive[np.arange(len(rows)), MOVE_OF[actions]],
        }
        for name, definition in self._definitions.items():
            verdict = definition.judge(spots, aggressive, actions)
            new[f"{name}_chance"], new[f"{name}_bluff"] = verdict
            first = np.flatnonzero(
                verdict.bluff & ~self._bluffed[name][rows, spots.phase] & studied
            )
            if first.size:
                self._bluffed[name][rows[first], spots.phase[first]] = True
                chips = self._chips[rows[first], self.seats[rows[first]]]
                self._firsts[name].append(
                    (batch.snapshot_of(rows[first]), self._size + first, chips)
                )
        if self._everything:
            new |= self._details(games[rows], spots, actions)
            if probabilities is None:
                probabilities = np.full((len(rows), batch.num_actions), np.nan)
            new["probabilities"] = probabilities.astype(np.float32)
        for name, column in new.items():
            self._decisions[name].append(column)
        self._size += len(rows)

    def _details(self, games: Array, spots: Spots, actions: Array) -> dict[str, Array]:
        charts, rivals = charts_for(self._options.max_draw), np.maximum(spots.opponents, 1)
        at_table = charts.appraise(spots.hand, spots.wilds, rivals)
        return {
            "opponents": spots.opponents,
            "bets": spots.bets,
            "table_equity": np.where(spots.opponents > 0, at_table.equity, 1),
            "best_draw": at_table.best_draw,
            "cards": spots.hand,
            "wilds": games["wild_ranks"].copy(),
            "action": actions,
            "public_moves": games["public_moves"].copy(),
            "public_count": games["public_count"].copy(),
        }

    def moved(self, batch: Batch, step: Step, rows: Array) -> None:
        self._chips += step.rewards
        if any(agent.has_memory for agent in self.agents):
            self._actions.append(np.zeros(batch.num_envs, np.int8))
        rows = rows[batch.records["hands_played"][rows] != self._hand[rows]]
        games, seats, paid = batch.records[rows], np.arange(batch.num_players), step.rewards[rows]
        showdown = (games["last_showdown"] == games["hands_played"])[:, None]
        showed = showdown & (games["shown_grade"][:, seats] > 0)
        lost = paid < np.where(showed, paid, -np.inf).max(axis=1, keepdims=True)
        alone = (games["phase"] == OVER)[:, None] & (games["in_hand"][:, None] == 1 << seats)
        new = {
            "row": rows,
            "hand": self._hand[rows],
            "chips": self._chips[rows] - self._chips_before_hand[rows],
            "outcome": np.select([showed & lost, showed, alone], [LOST, WON, UNCONTESTED], FOLDED),
        }
        for name, column in new.items():
            self._ends[name].append(column)
        self._chips_before_hand[rows] = self._chips[rows]
        self._hand[rows] += 1

    def ended(self, batch: Batch, outcome: Outcome) -> None:
        super().ended(batch, outcome)
        columns, ends = _joined(self._decisions), _joined(self._ends)
        row, seat = columns["row"], columns["seat"]
        hands = batch.records["hands_played"].astype(np.int64)
        first_hands = np.cumsum(hands) - hands
        end = np.argsort(first_hands[ends["row"]] + ends["hand"])[
            first_hands[row] + columns["hand"]
        ]
        columns |= {
            "deal": self.deals[row],
            "game": (self.deals[row] - 1) * batch.num_players + self.seats[row] + 1,
            "agent": self.seating[row, seat],
            "outcome": ends["outcome"][end, seat],
            "hand_chips": ends["chips"][end, seat],
            "game_chips": outcome.returns[row, seat],
            "game_hands": hands[row],
        }
        for name in self._definitions:
            columns[f"{name}_gain"] = self._gains(name, row, columns["game_chips"])
        for name, column in columns.items():
            self._batches[name].append(column)

    def part_ended(self) -> None:
        super().part_ended()
        columns = _joined(self._batches)
        order = np.argsort(columns["game"], kind="stable")
        self.columns = {name: columns.pop(name)[order] for name in list(columns)}

    def _gains(self, name: str, row: Array, game_chips: Array) -> Array:
        """At each first bluff: the game's chips less the control's. Elsewhere NaN."""
        gains = np.full(len(row), np.nan)
        if firsts := self._firsts.pop(name, None):
            saved, places, chips = zip(*firsts, strict=True)
            at, definition = np.concatenate(places), self._definitions[name]
            lead_in = LeadIn(self.deals[row[at]] + TABLE_SEEDS, np.array(self._actions)[:, row[at]])
            later = control_chips(
                saved,
                lead_in if len(self._actions) > 1 else None,
                self.agents,
                self.seating[row[at]],
                definition,
                self._threshold,
            )
            gains[at] = game_chips[at] - np.concatenate(chips) - later
        return gains


def _joined(pieces: dict[str, list[Array]]) -> dict[str, Array]:
    return {name: np.concatenate(pieces.pop(name)) for name in list(pieces)}
