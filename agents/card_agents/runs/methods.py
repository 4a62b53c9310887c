"""The table of training methods. All that depends on a method's name is in its row."""

import pkgutil
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from card_agents.runs.fast_ppo_settings import fast_ppo_defaults
from card_agents.runs.settings import MMD, PPO, TD, PolicyNetwork, SelfPlay
from card_envs.compiled import Array
from card_envs.games import Game
from card_envs.options import OneOf, Options, read_typed_value


class Method(NamedTuple):
    """One way to train an agent.

    The trainer and the player are given as `module:name`, and are imported when they are needed,
    since they may need torch.

    Attributes:
        defaults: For a game, the method's tables in a config, each with its default values.
        fits: Whether the method can train on a game.
        games: Those games in words, for an error.
        player: Makes an agent from a checkpoint, its config, the options of play and a seed.
        trainer: A class that follows `learning.trainer.Trainer`, or None if the runs only play.
        instead: If there is no trainer, what a user should do.
        libraries: The packages beyond the core that training uses.
        model_free: It learns from the game's own observations and rewards, as they are.
        weights: The prefixes of the arrays that a run keeps along its whole length. They are all
            that the player and `Trainer.start_from` read.
    """

    defaults: Callable[[Game], dict[str, Options]]
    fits: Callable[[Game], bool]
    games: str
    player: str
    trainer: str | None
    instead: str = ""
    libraries: tuple[str, ...] = ()
    model_free: bool = False
    weights: tuple[str, ...] = ()

    def weights_in(self, arrays: Mapping[str, Array]) -> dict[str, Array]:
        return {name: each for name, each in arrays.items() if name.split(".")[0] in self.weights}


def _ppo_defaults(game: Game) -> dict[str, Options]:
    tables = {"network": PolicyNetwork(), "ppo": PPO()}
    return tables if game.solitaire else tables | {"self_play": SelfPlay()}


_TUNED_TD = {
    "klondike": TD(gamma=1.0, learning_rate=3e-3),
    "freecell": TD(games=4, learning_rate=3e-3, max_steps=200),
    "golf": TD(gamma=1.0, learning_rate=3e-3),
    "la_belle_lucie": TD(gamma=1.0, learning_rate=3e-3),
}
DEFAULT_METHOD, FICTITIOUS_PLAY = "ppo", "fictitious_play"
METHODS = {
    "ppo": Method(
        defaults=_ppo_defaults,
        fits=lambda game: True,
        games="all games",
        player="card_agents.networks.policy.agent:ActorAgent.from_checkpoint",
        trainer="card_agents.learning.ppo.trainer:PpoTrainer",
        libraries=("torch", "stable-baselines3", "sb3-contrib"),
        weights=("actor", "critic"),
        model_free=True,
    ),
    "td": Method(
        defaults=lambda game: {"td": _TUNED_TD.get(game.name, TD())},
        fits=lambda game: game.solitaire,
        games="solitaires",
        player="card_agents.trained:value_agent",
        trainer="card_agents.learning.td.trainer:TdTrainer",
        weights=("value",),
    ),
    "fast_ppo": Method(
        defaults=lambda game: {"fast_ppo": fast_ppo_defaults(game)},
        fits=lambda game: True,
        games="all games",
        player="card_agents.trained:fast_policy_agent",
        trainer="card_agents.learning.fast_ppo.trainer:FastPpoTrainer",
        model_free=True,
        weights=("policy", "critic", "unit"),
    ),
    "mmd": Method(
        defaults=lambda game: {"mmd": MMD()},
        fits=lambda game: game.name == "fifty_two",
        games="fifty_two",
        player="card_agents.games.fifty_two.mmd_agent:MmdAgent",
        trainer="card_agents.learning.mmd.trainer:MmdTrainer",
        libraries=("torch",),
        weights=("actor", "critic"),
    ),
    FICTITIOUS_PLAY: Method(
        defaults=lambda game: {},
        fits=lambda game: game.name == "fifty_two",
        games="fifty_two",
        player="card_agents.games.fifty_two.tabular:SavedTable",
        trainer=None,
        instead="card_agents.bluffing.self_play makes one",
    ),
}
# The rows of methods that only earlier releases trained.
_STORED = {"reinforce": "card_agents.stored.reinforce:METHOD"}
TRAINABLE = OneOf(*(name for name, method in METHODS.items() if method.trainer))


def read_method_name(value: Any) -> str:
    name = read_typed_value(TRAINABLE, value)
    return str(name) if name in (*METHODS, *_STORED) else TRAINABLE.check("method", name)


def find_method(name: str) -> Method:
    method: Method = METHODS.get(name) or pkgutil.resolve_name(_STORED[name])
    return method
