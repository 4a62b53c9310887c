"""The networks of `ppo`. `CardActor` shares its weights between cards, and `MlpActor` is plain."""

from card_agents.networks.policy.features import RANKS, Features
from card_agents.runs.checkpoint import Checkpoint
from card_agents.runs.config import Config
from card_envs.compiled import Array
from card_envs.errors import needs_extra
from card_envs.layout import Layout

with needs_extra("train"):
    import torch
    from torch import Tensor, nn

Actor = nn.Module  # From observations and masks to logits.


def _layers(inputs: int, width: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU())


class CardActor(nn.Module):
    """Logits. A card's moves come from its row, its neighbours' rows and the summary."""

    def __init__(self, observation_layout: Layout, action_layout: Layout, width: int) -> None:
        super().__init__()
        self.features = features = Features(observation_layout, action_layout)
        self.table = _layers(features.summary_size, width)
        self.from_rows = nn.Linear(features.related_size, width)
        self.from_table = nn.Linear(width, width, bias=False)
        self.from_rank = nn.Parameter(torch.zeros(RANKS, width))
        self.card = nn.Sequential(nn.ReLU(), nn.Linear(width, width), nn.ReLU())
        # Heads of zeros make the first policy uniform.
        self.card_head = nn.Parameter(torch.zeros(width, len(features.card_actions)))
        self.other_head = nn.Parameter(torch.zeros(width, len(features.other_actions)))

    def summaries(self, observations: Tensor) -> Tensor:
        return self._tensor(self.features.summaries(observations.numpy(force=True)))

    def forward(
        self, observations: Tensor, masks: Tensor, summaries: Tensor | None = None
    ) -> Tensor:
        playable = self.features.playable(observations.numpy(force=True), masks.numpy(force=True))
        games, cards, related = map(self._tensor, playable)
        card_actions = self._tensor(self.features.card_actions.T[playable[1]])
        table = self.table(self.summaries(observations) if summaries is None else summaries)
        hidden = (
            self.from_rows(related)
            + self.from_table(table).index_select(0, games)
            + self.from_rank.index_select(0, cards % RANKS)
        )
        logits: Tensor = table.new_zeros(masks.shape)
        logits[:, self._tensor(self.features.other_actions)] = table @ self.other_head
        logits[games[:, None], card_actions] = self.card(hidden) @ self.card_head
        return logits

    def _tensor(self, array: Array) -> Tensor:
        """NumPy works out the features on the CPU, and they then join the weights."""
        return torch.from_numpy(array).to(self.from_rank.device)


class MlpActor(nn.Sequential):
    """The layers of an `MlpPolicy` that give its logits."""

    def forward(self, observations: Tensor, masks: Tensor) -> Tensor:  # type: ignore[override]
        logits: Tensor = super().forward(observations.float())  # type: ignore[no-untyped-call]
        return logits


def new_critic(features: Features, width: int) -> nn.Sequential:
    return nn.Sequential(*_layers(features.summary_size, width), nn.Linear(width, 1))


def new_actor(config: Config) -> Actor:
    network = config.tables["network"]
    seen = config.game.observation_layout(config.options)
    actions, width = config.game.action_layout(config.options), network.width
    # Loading an agent must not shift anyone's random numbers, on any device.
    with torch.device("cpu"), torch.random.fork_rng([]):
        if network.policy == "cards":
            return CardActor(seen, actions, width)
        hidden = nn.Linear(seen.size, width), nn.Tanh(), nn.Linear(width, width), nn.Tanh()
        return MlpActor(*hidden, nn.Linear(width, actions.size))


def masked_log_probabilities(logits: Tensor, masks: Tensor) -> Tensor:
    """Exact for any logits: a masked action's probability is 0, and its logarithm finite."""
    lowest = torch.finfo(logits.dtype).min
    return torch.where(masks, logits, lowest).log_softmax(dim=1).clamp(min=lowest)


@torch.no_grad()
def probabilities(actor: nn.Module, observations: Array, masks: Array) -> Array:
    device = next(actor.parameters()).device
    allowed = torch.from_numpy(masks != 0).to(device)
    logits = actor(torch.tensor(observations, device=device), allowed)
    return masked_log_probabilities(logits, allowed).softmax(dim=1).numpy(force=True)


def weights_of(module: nn.Module, prefix: str) -> dict[str, Array]:
    weights = module.state_dict()
    return {f"{prefix}.{name}": value.numpy(force=True) for name, value in weights.items()}


def load_weights(module: nn.Module, checkpoint: Checkpoint, prefix: str) -> None:
    shapes = {name: tuple(value.shape) for name, value in module.state_dict().items()}
    layers = checkpoint.layers(prefix, shapes)
    module.load_state_dict({k: torch.tensor(v, device="cpu") for k, v in layers.items()})
