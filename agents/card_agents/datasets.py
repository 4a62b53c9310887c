"""An agent's games as a Minari data set."""

import copy
import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, cast

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from tqdm import tqdm

import card_envs
from card_agents.agent.base import Agent, Policy, with_loop_guard
from card_agents.agent.imports import import_name_of
from card_agents.agent.turn import Turn
from card_agents.evaluation.protocol import GAMES, plan
from card_agents.evaluation.result import versions
from card_agents.evaluation.table import Table, Watcher
from card_agents.files.formats import DATA_SET
from card_agents.registry import AgentLike, load, parse_name
from card_envs import make_batch
from card_envs.adapters import spaces
from card_envs.adapters.one_seat import OneSeatEnv
from card_envs.adapters.seats import WAIT
from card_envs.compiled import Array
from card_envs.errors import InputError, InputTypeError, needs_extra
from card_envs.options import Options, Whole

with needs_extra("datasets"):
    import h5py  # noqa: F401 (Minari would ask for it only once the games are played)
    import minari
    from minari.data_collector import EpisodeBuffer
    from minari.dataset.minari_dataset import DATASET_ID_RE
    from minari.dataset.minari_storage import MinariStorage
    from minari.namespace import create_namespace, list_local_namespaces
    from minari.storage import get_dataset_path

__all__ = ["make_dataset"]

# Games' seeds lie above those of training and below those of evaluation, in a block for each seed.
_FIRST_SEED, _BLOCK = 2**61, 2**28
_SEED = Whole(0, 2**32 - 1)
_BATCH, _SLOW_BATCH = 256, 8


class NamedOpponentEnv(OneSeatEnv):
    """What a table game's data set recovers. Data sets hold this class's name: never move it."""

    def __init__(self, game: str, opponent: str, render_mode: str | None = None, **options: Any):
        self._rival = load(opponent, game, **options)
        super().__init__(game, self._rival, render_mode, **options)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        if seed is not None:
            self._rival.reseed(seed)
        return super().reset(seed=seed, options=options)


class _Episodes(Watcher):
    """Follows seat 0, and turns each game into an episode."""

    def __init__(self, seeds: range) -> None:
        self.seeds = seeds
        self.episodes: list[EpisodeBuffer] = []
        self._turns: list[tuple[Array, ...]] = []
        self._scores = np.zeros(len(seeds))

    def chose(self, table: Table, rows: Array) -> None:
        rows = rows[table.step.player[rows] == 0]
        seen = table.step.observation[rows], table.step.action_mask[rows]
        self._turns.append((rows, *seen, table.actions[rows], self._scores[rows]))

    def moved(self, table: Table, rows: Array) -> None:
        self._scores += table.step.rewards[:, 0]

    def ended(self, table: Table) -> None:
        last, last_observations = table.step, table.batch.observe(0)
        won = last.won.reshape(len(self.seeds), -1)[:, 0]
        self._add_waits(last_observations, table.batch.num_actions)
        games, observations, masks, actions, scores = map(
            np.concatenate, zip(*self._turns, strict=True)
        )
        for game in range(len(self.seeds)):
            turns = np.flatnonzero(games == game)
            is_last = np.arange(len(turns) + 1) == len(turns)
            episode: dict[str, Any] = {
                "seed": self.seeds[game],
                "observations": np.vstack([observations[turns], last_observations[game]]),
                "actions": actions[turns],
                # What the seat got before its first action goes to that action.
                "rewards": np.diff([0, *scores[turns[1:]], self._scores[game]]),
                "terminations": is_last[1:] & ~last.truncated[game],
                "truncations": is_last[1:] & last.truncated[game],
                "infos": {
                    "action_mask": np.vstack([masks[turns], last.action_mask[game]]),
                    "won": is_last & won[game],
                },
            }
            self.episodes.append(EpisodeBuffer(**episode))

    def _add_waits(self, last_observations: Array, num_actions: int) -> None:
        """A game that ended before the seat's turn has one step, as in the environment."""
        played = np.concatenate([rows for rows, *_ in self._turns])
        rows = np.setdiff1d(np.arange(len(self.seeds)), played)
        actions = np.full(len(rows), WAIT)
        masks = (np.arange(num_actions) == actions[:, None]).astype(np.int8)
        self._turns.append((rows, last_observations[rows], masks, actions, self._scores[rows]))


class _OwnStreams:
    """Stands in for an agent's generator, and draws each row's number from that game's own."""

    def __init__(self, generators: Sequence[np.random.Generator]) -> None:
        self._generators = generators

    def random(self, size: int) -> Array:
        return np.array([generator.random() for generator in self._generators])


class _SeededByGame(Policy):
    """A policy that plays each game as it would play it alone, after `reseed` with its seed."""

    def __init__(self, policy: Policy, seeds: range) -> None:
        super().__init__(policy.game, policy.options, policy.seed)
        self._policy, self.name = policy, policy.name
        self._generators = [np.random.default_rng(seed) for seed in seeds]

    def play(self, turn: Turn) -> Any:
        games = turn.slots // self.options.players
        streams = cast(Any, _OwnStreams([self._generators[game] for game in games]))
        self.random = self._policy.random = streams
        return self._policy.play(turn)


def _play(
    player: Agent, rival: Agent | None, options: Options, episodes: int, seed: int
) -> Iterator[list[EpisodeBuffer]]:
    """The rival's chance comes from each episode's seed, as in the recovered environment."""
    size = _SLOW_BATCH if player.slow else _BATCH
    if not isinstance(rival, Policy | None):
        size = 1  # It may use its seed in any way.
    first = _FIRST_SEED + seed * _BLOCK
    while episodes:
        seeds = range(first, first + min(size, episodes))
        agents, watcher = [player], _Episodes(seeds)
        if isinstance(rival, Policy):
            agents.append(_SeededByGame(copy.copy(rival), seeds))
        elif rival is not None:
            rival.reseed(first)
            agents.append(rival)
        about: Any = {"autoreset": False, "copy": False, **options.as_dict()}
        batch = make_batch(player.game.name, len(seeds), **about)
        batch.reset(seeds)
        # The dealer is drawn at random, so seat 0 is as good as any.
        seating = np.tile(np.arange(options.players).clip(0, 1), (len(seeds), 1))
        Table(batch, agents, seating).play_out(watcher)
        yield watcher.episodes
        first, episodes = seeds.stop, episodes - len(watcher.episodes)


def _spec(player: Agent, options: Options, opponent: str | None) -> EnvSpec:
    env_id = next(iter(player.game.ids))
    arguments = {"game": player.game.name, **options.as_dict()}
    if opponent is None:
        entry_point = gymnasium.spec(env_id).entry_point
    else:
        env_id, entry_point = env_id.replace("-v", "OneSeat-v"), f"{__name__}:NamedOpponentEnv"
        arguments["opponent"] = opponent
    return EnvSpec(
        env_id, entry_point, order_enforce=False, disable_env_checker=True, kwargs=arguments
    )


def _free_place(dataset_id: str) -> Path:
    parts = DATASET_ID_RE.fullmatch(dataset_id) if isinstance(dataset_id, str) else None
    if not parts or parts["version"] is None or "//" in dataset_id:
        raise InputError(f"a data set's id looks like 'golf/heuristic-v0', not {dataset_id!r:.60}")
    place: Path = get_dataset_path(dataset_id)
    # Minari takes any folder that holds one named "data" for a data set.
    if "data" in dataset_id.split("/"):
        raise InputError("Minari cannot list a data set under the name 'data': choose another")
    if place.exists():
        raise InputError(f"the data set {dataset_id} exists, in {place}: give a new version")
    return place


def make_dataset(
    dataset_id: str,
    agent: AgentLike,
    game: str,
    episodes: int = 1000,
    *,
    opponent: AgentLike = None,
    seed: int = 0,
    progress: bool = False,
    loop_guard: bool | None = None,
    **options: Any,
) -> minari.MinariDataset:
    """Let an agent play, and save its games as a new local Minari data set.

    The data set is saved whole or not at all. At a table, an episode is one seat's side of a game.

    Args:
        dataset_id: Minari's id for it, such as `"golf/heuristic-v0"`.
        agent: The agent that plays: anything that `card_agents.load` takes.
        game: A game's name or an environment id.
        episodes: How many games to play.
        opponent: The agent in the other seats of a table. The default is `"random"`. The data set
            stores its name, so it must be a name, a run's folder, or a class or function that can
            be imported.
        seed: Decides the deals and the agent's random choices.
        progress: Whether to show a progress bar.
        loop_guard: Whether to mask the moves that repeat a position. By default that is done for
            every agent except `random`.
        **options: The game's options.

    Returns:
        The `minari.MinariDataset`.

    Raises:
        InputError: The id is badly formed or is taken, or the opponent has no name to store.
    """
    episodes, seed = GAMES.check("episodes", episodes), _SEED.check("seed", seed)
    place = _free_place(dataset_id)
    opponent = import_name_of(opponent) or opponent
    if not isinstance(opponent, str | os.PathLike | None):
        raise InputTypeError(
            "the data set must be able to name its opponent: give a name, a run's folder, "
            f"'module:name', or a class or function that can be imported, not {opponent!r:.60}"
        )
    checked = plan(agent, game, 1, opponents=opponent, seed=seed, **options)
    player = checked.agent
    if not isinstance(player, Agent):
        player = load(player, checked.game, 2 * seed, **checked.options)
    player, settled = with_loop_guard(player, loop_guard), player.game.options(**checked.options)
    rival, rival_agent = None, None
    if not player.game.solitaire:
        folder = parse_name(opponent or "random", player.game).folder
        rival = str(folder.resolve() if folder else opponent or "random")
        rival_agent = load(rival, checked.game, **checked.options)

    against = f" against {rival}" if rival else ""
    about = {"game": checked.game, "options": checked.options, "opponent": rival, "seed": seed}
    about["loop_guard"] = player.loop_guard
    metadata = {
        "dataset_id": dataset_id,
        "minari_version": minari.__version__,
        "algorithm_name": player.name,
        "description": f"{player.game.title}, played by {player.name}{against}.",
        "requirements": [f"card-envs>={card_envs.__version__}"],
        "card_envs": {**DATA_SET.label, **about, "versions": versions()},
    }
    # Minari passes over a hidden folder, and cannot write to a relative path.
    drafts = Path(tempfile.mkdtemp(prefix=".draft-", dir=get_dataset_path().absolute()))
    try:
        draft = drafts / "dataset"
        draft.mkdir()
        in_bytes = spaces.box(player.game.observation_layout(settled))
        spec = _spec(player, settled, rival)
        storage = MinariStorage.new(draft / "data", observation_space=in_bytes, env_spec=spec)
        storage.update_metadata(metadata)
        with tqdm(total=episodes, unit="episode", leave=False, disable=not progress) as bar:
            for played in _play(player, rival_agent, settled, episodes, seed):
                storage.update_episodes(played)
                bar.update(len(played))
        namespace = dataset_id.rpartition("/")[0]
        if namespace and namespace not in list_local_namespaces():
            create_namespace(namespace)
        draft.rename(_free_place(dataset_id))
    finally:
        shutil.rmtree(drafts)
    return minari.MinariDataset(place / "data")
