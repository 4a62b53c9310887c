"""How often the collusion detector flags an honest table, and how often it finds a pair."""

import runpy
from typing import Any

import numpy as np

from card_agents import evaluate
from card_agents.bluffing.collusion.choices import joined, read_choices
from card_agents.bluffing.collusion.reading import Source, any_criteria
from card_agents.bluffing.collusion.report import FALSE_ALARMS, report_on
from card_agents.bluffing.options import settle_options
from card_agents.bluffing.play.hands import seated
from card_agents.bluffing.play.new_games import NewGames
from card_agents.bluffing.play.recorder import Wanted
from card_agents.files.tables import markdown_table
from card_agents.stats.figures import with_interval
from card_envs.games.fifty_two.actions import CALL, FOLD
from shared.cells import share_won
from shared.manual import ROOT, Bench, benchmark

Pair: Any = runpy.run_path(str(ROOT / "docs" / "examples" / "colluding_pair.py"))["Pair"]
BLUFF, SESSION, COIN = "FiftyTwoBluff-v0", "FiftyTwoSession-v0", "FiftyTwo-v0"
HANDS = 20_000
DEALS_APART = 100_000  # So that no two tables have a deal in common.
HONEST = [
    (BLUFF, ["equilibrium"] * 4),
    (BLUFF, ["equilibrium", "equilibrium", "loose", "loose"]),
    (BLUFF, ["heuristic", "random", "tight", "loose"]),
    (BLUFF, ["learned", "bluffer", "learned", "never_bluff"]),
    (SESSION, ["adaptive", "adaptive", "loose", "tight"]),
    (COIN, ["heuristic", "tight", "heuristic", "loose", "tight", "never_bluff"]),
]


class RarePair(Pair):
    """It uses the partner's cards in one decision of ten."""

    def start(self, setting: Any) -> None:
        super().start(setting)
        self.random = np.random.default_rng([setting.seed, 1])

    def play(self, turn: Any) -> np.ndarray:
        cheats = self.random.random(len(turn.masks)) < 0.1
        return np.where(cheats, super().play(turn), self.honest.play(turn))


class SoftPair(Pair):
    """It shares no cards, and folds whenever it faces a bet after its partner has bet."""

    shares_cards = False

    def start(self, setting: Any) -> None:
        super().start(setting)
        self.layout = setting.observation_layout

    def play(self, turn: Any) -> np.ndarray:
        partner = 1 if turn.member == 0 else -1
        has_bet = self.layout.split(turn.observations)["raised_to"][:, partner] > 0
        return np.where(has_bet & (turn.masks[:, CALL] == 1), FOLD, self.honest.play(turn))


TEAMS = {
    "the example": Pair,
    "the example, in one decision of ten": RarePair,
    "no shared cards: it folds to its partner's bets": SoftPair,
}
# The team, the hands at each table, and the number of tables.
TRIALS = [(0, HANDS, 10), (0, 500, 20), (1, HANDS, 10), (2, HANDS, 10)]


def detect(game: str, agent: Any, opponents: Any, hands: int, table: int) -> dict[str, Any]:
    """What the detector says of the decisions that the lab would log. It skips the lab's report."""
    options = settle_options(game, {})
    evaluation = seated(agent, opponents, options, seed=table, first_deal=1 + table * DEALS_APART)
    games = NewGames(evaluation, any_criteria(options), Wanted(every_seat=True, details=True))
    parts = [read_choices(part.columns, options) for part, _ in games.decisions(hands, None)]
    source = Source(joined(parts), evaluation.lineup.names, options, None, [])
    return report_on(source, FALSE_ALARMS).as_dict()


def honest_table(kind: int, hands: int, number: int) -> dict[str, Any]:
    game, (agent, *opponents) = HONEST[kind]
    return detect(game, agent, opponents, hands, 1000 * kind + number)


def team_table(team: int, hands: int, number: int) -> dict[str, Any]:
    return detect(BLUFF, [*TEAMS.values()][team], "equilibrium", hands, number)


def team_wins(team: int, games: int) -> str:
    result = evaluate([*TEAMS.values()][team], BLUFF, games, opponents="equilibrium")
    return with_interval(result.summary(), "mean_return", "+.2f")


def honest_cells(reports: list[dict[str, Any]]) -> list[str]:
    alarms = sum(bool(report["flagged"]) for report in reports)
    scores = [pair["score"] for report in reports for pair in report["pairs"]]
    spread = f"{np.mean(scores):+.2f} ± {np.std(scores):.2f}"
    return [f"{alarms} of {len(reports)}", share_won(alarms, len(reports), ".1%"), spread]


def false_alarms(bench: Bench) -> str:
    hands, rows, everything = bench.size(HANDS, tiny=400), [], []
    for kind, (game, players) in enumerate(bench.size(HONEST, tiny=HONEST[:1])):
        tables = bench.size(12 if game == SESSION else 25, tiny=1)  # Sessions take far longer.
        reports = [bench.kept(honest_table, kind, hands, number) for number in range(tables)]
        names = ", ".join(f"`{name}`" for name in players)
        rows.append([f"`{game}`", names, *honest_cells(reports)])
        everything += reports
    heading = ["game", "players", "tables flagged", "false alarms", "scores"]
    return markdown_table(heading, [*rows, ["all", "", *honest_cells(everything)]])


def found(bench: Bench) -> str:
    rows = []
    for team, hands, tables in bench.size(TRIALS, tiny=[(0, 400, 1)]):
        reports = [bench.kept(team_table, team, hands, number) for number in range(tables)]
        own = [pair for report in reports for pair in report["pairs"] if pair["seats"] == [0, 1]]
        others = sum(any(seats != [0, 1] for seats in report["flagged"]) for report in reports)
        rows.append(
            [
                [*TEAMS][team],
                bench.kept(team_wins, team, bench.size(40_000, tiny=80)),
                f"{hands:,}",
                f"{sum(pair['flagged'] for pair in own)} of {tables}",
                f"{np.mean([pair['score'] for pair in own]):.1f}",
                f"{others} of {tables}",
            ]
        )
    heading = ["pair", "antes per game", "hands", "pair found", "its score", "another pair flagged"]
    return markdown_table(heading, rows)


BLOCKS = {"found": found, "false-alarms": false_alarms}
main = benchmark(__file__, __doc__, BLOCKS)

if __name__ == "__main__":
    main()
