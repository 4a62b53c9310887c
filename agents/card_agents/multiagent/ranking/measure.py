"""`rank`: play every pair of agents on the same deals, and rate them."""

import math
import os
import tempfile
import warnings
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from card_agents.evaluation.parts import DEALS_A_PART, split
from card_agents.evaluation.protocol import GAMES
from card_agents.evaluation.result import versions
from card_agents.jobs.running import Place
from card_agents.jobs.storage import claimed
from card_agents.multiagent.ranking.entrants import Agents, enter, read_list, settled_options
from card_agents.multiagent.ranking.result import Ranking
from card_agents.multiagent.ranking.slow_pairs import play_slow_pairs
from card_agents.multiagent.ranking.tournament import Seating, Tournament
from card_agents.multiagent.slow_agents import DECISIONS, HOW_TO_RAISE, MAX_DECISIONS
from card_agents.registry import fixed_by
from card_agents.stats.heavy_tails import can_run_away
from card_agents.stats.intervals import FEWEST_VALUES
from card_envs.compiled import Array
from card_envs.engine.inputs import DEAL_NUMBERS
from card_envs.errors import InputError
from card_envs.options import Flag, Whole

USUAL_GAMES = 2000  # For each pair.
MOST_GAMES = 50_000_000  # Of all pairs together. Their results are held in memory.
_CPUS, _SEEDS = Whole(1, 1024, or_none=True), Whole(0, 2**63 - 1)


def rank(
    agents: Agents,
    game: str,
    games: int | None = None,
    *,
    seed: int = 0,
    first_deal: int = 1,
    folder: str | os.PathLike[str] | None = None,
    cpus: int | None = None,
    address: str | None = None,
    max_decisions: int = MAX_DECISIONS,
    loop_guard: bool | None = None,
    progress: bool = False,
    **options: Any,
) -> Ranking:
    """Rank agents in a table game, and find the cycles among them.

    Every pair plays the same deals. An agent's rating is its payoff against the best mixture of
    the agents (Nash averaging), so the best have 0. This needs the extra `analysis`.

    Args:
        agents: A list of 2 to 100 agents, or a dict of them by names of your choice. Each is
            anything that `card_agents.load` takes, or `"runs/a@all"` for all points of a run.
        game: A table game's name or an environment id.
        games: How many games each pair plays, rounded up to whole deals. The default is 2,000, or
            with a slow agent as many as fit `max_decisions`.
        seed: The seed of the agents' random choices. It never changes the cards.
        first_deal: The number of the first deal.
        folder: Where to keep the finished games, for a later call to reuse. Games of an agent
            that is given as a function or an object are not kept.
        cpus: Play on a new Ray instance with so many cores. By default all games are played in
            this process, and those of a function or an object always are.
        address: Play on the Ray cluster whose head is at this `HOST:PORT`.
        max_decisions: The most decisions to ask of slow agents. If they reach it, the ranking
            is of the deals that all pairs have finished, and a warning says so.
        loop_guard: Whether to mask the moves that repeat a position. By default that is done for
            every agent except `random`.
        progress: Whether to show a progress bar.
        **options: The game's options. Under a game's name, the others are those of the first run
            or loaded agent.

    Returns:
        A `Ranking`, with the ratings, the cycles and the table of payoffs.

    Raises:
        InputError: An argument is not valid, the game is a solitaire, an agent does not fit the
            game or fails in it, or the games would need more than `max_decisions`.

    Example:
        >>> found = rank(["random", "heuristic"], "fan_tan", games=800)
        >>> [row["agent"] for row in found.ranking]
        ['heuristic', 'random']
    """
    cpus = _CPUS.check("cpus", cpus)
    if cpus is not None and address is not None:
        raise InputError("give cpus or address, not both")
    place = Place(cpus is None and address is None, address and str(address), cpus)
    how: Any = {"max_decisions": max_decisions, "loop_guard": loop_guard, "progress": progress}
    return rank_in(place, agents, game, games, seed, first_deal, folder, options, **how)


def rank_in(
    place: Place,
    agents: Agents,
    game_name: str,
    games: int | None,
    seed: int,
    first_deal: int,
    folder: str | os.PathLike[str] | None,
    given_options: dict[str, Any],
    *,
    max_decisions: int,
    loop_guard: bool | None,
    progress: bool,
) -> Ranking:
    """`rank`, in any place that runs jobs."""
    game, fixed = fixed_by(game_name)
    if game.solitaire:
        raise InputError(
            f"{game.title} has one player, so agents cannot play each other in it: compare them on "
            f"the same deals with card-envs eval {game.name} --agent A --agent B"
        )
    asked = USUAL_GAMES if games is None else GAMES.check("games", games)
    seed, first_deal = _SEEDS.check("seed", seed), DEAL_NUMBERS.check("first_deal", first_deal)
    limit = DECISIONS.check("max_decisions", max_decisions)
    loop_guard = None if loop_guard is None else Flag().check("loop_guard", loop_guard)
    # They need SciPy, which is slow to import. If it is missing, no game has been played in vain.
    from card_agents.multiagent.ranking.payoffs import Payoffs
    from card_agents.multiagent.ranking.rating import named_figures

    listed = read_list(agents)
    options = settled_options(listed, game, fixed | given_options)
    entrants = enter(listed, game, options)
    games_a_deal = 2 if options.players == 2 else 2 * options.players
    deals = range(first_deal, first_deal + max(math.ceil(asked / games_a_deal), options.players))
    DEAL_NUMBERS.check("the last deal", deals[-1])
    if (total := math.comb(len(entrants), 2) * asked) > MOST_GAMES:
        raise InputError(
            f"all pairs together would play {total:,} games, and the limit is {MOST_GAMES:,}: "
            "ask for fewer games or agents"
        )

    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        kept = scratch / "named" if folder is None else Path(folder)
        stack.enter_context(claimed(kept, "a ranking"))
        how = seed, loop_guard, place, progress
        tournament = Tournament(entrants, game, options, *how, kept, scratch / "objects")
        leads, planned = dict[Seating, Array](), len(deals)
        if tournament.seatings(slow=True):
            leads, planned = play_slow_pairs(tournament, deals, games is None, limit)
            deals = deals[: min(map(len, leads.values()))]
        parts = split(deals, options.players, DEALS_A_PART)
        leads |= tournament.play(tournament.schedule(tournament.seatings(slow=False), parts))

    same_deals = {(a, b): own[: len(deals)] for (a, b), own in leads.items()}
    payoffs = Payoffs.of(same_deals, len(entrants), can_run_away(options.as_dict()))
    notes = _notes(len(deals), bool(payoffs.heavy_tails.any()), any(e.slow for e in entrants))
    if not leads:
        notes = ["These are all one agent, so no game was played."]
    elif len(deals) < planned:
        notes.append(
            f"The slow agents reached the limit of {limit:,} decisions, so this ranking has "
            f"{len(deals):,} of {planned:,} deals. For the rest, {HOW_TO_RAISE}."
        )
        warnings.warn(notes[-1], stacklevel=3)
    played = len(deals) * games_a_deal if leads else 0
    about = {"game": game.name, "options": options.as_dict(), "games": played}
    about |= {"deals": len(deals) if leads else 0, "first_deal": first_deal, "seed": seed}
    about |= {"loop_guard": loop_guard, "heavy_tails": bool(payoffs.heavy_tails.any())}
    about |= {"notes": notes, "versions": versions("scipy")}
    return Ranking(**named_figures(payoffs, entrants, played), about=about)


def _notes(deals: int, heavy_tails: bool, has_slow_agent: bool) -> list[str]:
    if deals < FEWEST_VALUES:
        advice = HOW_TO_RAISE if has_slow_agent else "ask for more games"
        return [f"An interval needs {FEWEST_VALUES} deals, so this order may be chance: {advice}."]
    if heavy_tails:
        return [
            "A few huge games may decide some payoffs (heavy tails). Those payoffs and all ratings "
            "have no interval, and other deals may give another order. In Fifty-Two, set a "
            "match_cap, as FiftyTwoBluff-v0 does."
        ]
    return []
