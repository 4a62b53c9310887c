"""How right, how sharp and how quick the grades of Fifty-Two are. It takes about 20 minutes."""

import functools
import tempfile
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np

import card_agents
from card_agents.bluffing import measure_bluffs
from card_agents.bluffing.options import PRESET
from card_agents.evaluation.protocol import plan
from card_agents.files.tables import markdown_table
from card_agents.games.fifty_two.theory import action_values
from card_agents.records import Recorder
from card_agents.stats.figures import with_interval
from card_envs.games.fifty_two.actions import FOLD, STAY
from shared.cells import estimate
from shared.manual import Bench, benchmark, with_hardware

Row = dict[str, Any]
SETTINGS: dict[str, Row] = {"4 players": {}, "2 players": {"num_players": 2}}
TINY = {"num_players": 2, "max_hands": 1}
AGENTS = "equilibrium", "learned", "planted", "tight", "bluffer"
# The last of three players faces two open folds. To stay takes the pot of 3, and to fold leaves a
# share of 1. So by the rules alone, that fold costs 2 antes.
LAST_COIN = {"num_players": 3, "betting": "coin", "declare": "sequential", "max_hands": 1}
COST_OF_THE_FOLD = 2
DECISIONS = 10_000


class Planted:
    """`equilibrium`, but it folds a share of the hands with which it should stay."""

    def __init__(self, options: Row, share: float, most_opponents: int = 8) -> None:
        self._right = card_agents.load("equilibrium", PRESET, **options)
        self._layout = self._right.game.observation_layout(self._right.options)
        self._share, self._most_opponents, self.chances = share, most_opponents, 0

    def play(self, turn: card_agents.Turn) -> Any:
        shares = self._right.probabilities_in(turn)
        opponents = self._layout.split(turn.observations)["opponents"].ravel()
        slips = self._share * shares[:, STAY] * (opponents <= self._most_opponents)
        shares[:, STAY] -= slips
        shares[:, FOLD] += slips
        self.chances += np.count_nonzero(slips)
        return shares


def graded(agent: Any, options: Row, hands: int, aivat: bool = True) -> Row:
    """The agent's figures at a table of `equilibrium`."""
    agent = Planted(options, 0.05) if agent == "planted" else agent
    about: Any = {"response_hands": 0, "control": False, "grades": True, "aivat": aivat, **options}
    return measure_bluffs(agent, opponents="equilibrium", hands=hands, **about).tables["play"][0]


def effort(bench: Bench, setting: str) -> tuple[Row, int]:
    return bench.size((SETTINGS[setting], 400_000), tiny=(TINY, 400))


def losses(bench: Bench) -> str:
    rows = []
    for setting in bench.size([*SETTINGS], tiny=["2 players"]):
        for agent in bench.size(AGENTS, tiny=("equilibrium", "planted")):
            play = bench.kept(graded, agent, *effort(bench, setting))
            deficit, low, high = (-play[f"aivat_chips_a_game{e}"] for e in ("", "_high", "_low"))
            name = agent if agent == "planted" else f"`{agent}`"
            by_grades = (
                with_interval(play, "mean_loss", "z.4f"),
                with_interval(play, "loss_a_game", "z.3f"),
            )
            by_chips = estimate(deficit, (low, high), "z.3f")
            rows.append([setting, name, f"{play['games']:,}", *by_grades, by_chips])
    heading = "setting", "agent", "games", "loss per move", "loss per game", "deficit per game"
    return markdown_table(heading, rows)


def known_cost(bench: Bench) -> str:
    rows, options = [], bench.size(LAST_COIN, tiny=LAST_COIN | {"max_draw": 0})
    hands, shares = bench.size((30_000, (0.02, 0.2)), tiny=(300, (0.2,)))
    for share in shares:
        play = graded(agent := Planted(options, share, most_opponents=0), options, hands, False)
        known = COST_OF_THE_FOLD * share * agent.chances / play["games"]
        found = with_interval(play, "loss_a_game", ".4f")
        rows.append([f"{share:.0%}", f"{play['games']:,}", f"{known:.4f}", found])
    return markdown_table(["folds", "games", "known cost per game", "loss per game"], rows)


def lead_in_chips(options: Row, games: int) -> Row:
    about: Any = {"opponents": "equilibrium", "aivat": True, **options}
    one, other = (card_agents.evaluate(a, PRESET, games, **about) for a in ("learned", "tight"))
    return one.against(other)


def hands_needed(bench: Bench) -> str:
    """The hands of each agent after which half of the 95% interval is as wide as the difference."""
    rows = []
    for setting in bench.size([*SETTINGS], tiny=["2 players"]):
        options, hands = effort(bench, setting)
        both = [bench.kept(graded, agent, options, hands) for agent in ("learned", "tight")]
        games = min(play["games"] for play in both)
        hands_a_game = np.mean([play["hands"] / play["games"] for play in both])
        lead, needed = bench.kept(lead_in_chips, options, games), []
        for name in ("mean_return_lead", "aivat_return_lead"):
            needed.append(games * (np.ptp(lead[f"{name}_interval"]) / 2 / lead[name]) ** 2)
        for name in ("loss_a_game", "mean_loss"):
            spread = sum(p["games"] * (p[f"{name}_high"] - p[f"{name}_low"]) ** 2 / 4 for p in both)
            needed.append(spread / (both[0][name] - both[1][name]) ** 2)
        cells = [f"{each * hands_a_game:,.0f}" for each in needed]
        rows.append([setting, *cells, *(f"{needed[0] / each:.0f}×" for each in needed[2:])])
    ways = "by chips", "by AIVAT", "by loss per game", "by loss per move"
    return markdown_table(
        ["setting", *ways, "fewer by loss per game", "fewer by loss per move"], rows
    )


def seconds(work: Any) -> float:
    start = perf_counter()
    work()
    return perf_counter() - start


def speed(bench: Bench) -> str:
    """A first round compiles. Each time is the median of the later rounds."""
    options, decisions, rounds = bench.size(({}, DECISIONS, 5), tiny=(TINY, 100, 1))
    about: Any = {"opponents": "equilibrium", **options}
    steps = card_agents.evaluate("equilibrium", PRESET, 2000, **about).steps.mean()
    games = functools.partial(plan, "equilibrium", PRESET, round(decisions / steps), **about)
    with tempfile.TemporaryDirectory() as folder:
        with Recorder(path := Path(folder) / "games.jsonl") as recorder:
            games().run(recorder)
        grade, ready, times = functools.partial(card_agents.grade, path), games(aivat=True), []
        for _ in range(1 + rounds):
            action_values.values_for.cache_clear()
            times.append(
                [*map(seconds, (lambda: games(aivat=True).run(), grade, ready.run, grade))]
            )
        moves = f"{len(grade().moves):,}"
    medians, rows = np.median(times[1:], axis=0).reshape(2, 2), []
    for label, (playing, grading) in zip(("with set-up", "without set-up"), medians, strict=True):
        rows.append([label, moves, f"{playing:.2f}", f"{grading:.2f}", f"{grading / playing:.1f}×"])
    heading = "timed", "decisions", "seconds to play", "seconds to grade", "ratio"
    return with_hardware(markdown_table(heading, rows))


BLOCKS = {"losses": losses, "known-cost": known_cost, "hands": hands_needed, "speed": speed}
main = benchmark(__file__, __doc__, BLOCKS)

if __name__ == "__main__":
    main()
