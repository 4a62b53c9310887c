"""The table `[fast_ppo]` of a config."""

from dataclasses import dataclass
from typing import Any

from card_agents.agent.teams import TEAM_SIZE
from card_agents.runs.settings import PARTS, SELF, Opponents
from card_envs.errors import InputError
from card_envs.games import Game
from card_envs.options import Flag, Number, OneOf, Whole, option


@dataclass(frozen=True, kw_only=True)
class FastPPO(Opponents):
    width: int = option(32, Whole(16, 512, step=16), "The size of each of the trunk's two layers.")
    memory: bool = option(False, Flag(), "The network remembers its seat's earlier observations.")
    more_inputs: bool = option(
        False, Flag(), "In Fifty-Two, the network gets further inputs that help it to exploit."
    )
    hide: tuple[str, ...] = option(
        (), PARTS, "The network gets zeros in place of these parts of the observation."
    )
    critic: str = option(
        "seat",
        OneOf("seat", "all_hands"),
        "With `all_hands`, a critic of its own reads the observations of all seats.",
    )
    team: int = option(
        1, TEAM_SIZE, "The learner has this many neighbouring seats, and is paid their sum."
    )
    share_cards: bool = option(False, Flag(), "A team's members see each other's observations.")
    greedy: bool = option(True, Flag(), "The trained agent plays its likeliest move, not a sample.")
    batch_size: int = option(
        2048, Whole(4, 2**22), "The weights change after about this many decisions."
    )
    n_steps: int = option(
        128, Whole(1, 1024), "A seat learns when its game ends, or after this many decisions."
    )
    num_envs: int = option(
        256, Whole(1, 4096), "The number of games that are played at once, if there are opponents."
    )
    learning_rate: float = option(
        8e-3, Number(0, 1), "Adam's learning rate at the start. It falls to 0 over the run."
    )
    gamma: float = option(1.0, Number(0, 1), "The discount factor for one decision.")
    gae_lambda: float = option(0.9, Number(0, 1), "The λ of generalized advantage estimation.")
    most_growth: float = option(
        1.0, Number(1, 1000), "If a move raises the stakes, up to this factor counts in its return."
    )
    clip_range: float = option(0.2, Number(1e-6, 10), "PPO clips the policy's ratio to this range.")
    value_weight: float = option(1.0, Number(0, 100), "The weight of the critic's loss.")
    entropy: float = option(0.2, Number(1e-6, 100), "The weight of the entropy bonus at the start.")
    final_entropy: float = option(0.01, Number(1e-6, 100), "The bonus's weight at the end.")
    barrier: float = option(
        0.0, Number(0, 100), "The weight of the log barrier, as a multiple of the entropy bonus's."
    )
    magnet: float = option(
        0.05, Number(0, 100), "In self-play, the weight of the KL divergence from the magnet."
    )
    magnet_rate: float = option(
        0.01, Number(0, 1, above=True), "A batch moves the magnet this far towards the weights."
    )
    checkpoint_steps: int = option(
        2**24, Whole(1, 2**32), "The number of steps between two checkpoints."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.share_cards and self.team == 1:
            raise InputError("only a team can share its cards: ask for a team of 2 or more")
        if self.team > 1 and (SELF in self.opponents or not self.opponents):
            raise InputError(f"a team needs opponents, and {SELF!r} cannot be one of them")

    @property
    def seats_seen(self) -> int:
        """How many seats' observations the policy reads."""
        return self.team if self.share_cards else 1


TUNED: dict[str, dict[str, Any]] = {
    "freecell": {"gamma": 0.99},  # Games can last 1,000 steps, and a quick win should count more.
    "la_belle_lucie": {"gae_lambda": 0.96, "batch_size": 4096},
    "go_fish": {"gae_lambda": 0.7, "entropy": 0.1, "greedy": True},
    "fan_tan": {"greedy": True},
    "fifty_two": {"gae_lambda": 0.95, "magnet": 0.5, "barrier": 0.3},
}


def fast_ppo_defaults(game: Game) -> FastPPO:
    """At a table, a player who never mixes its moves could be exploited."""
    return FastPPO.of({"greedy": game.solitaire} | TUNED.get(game.name, {}))
