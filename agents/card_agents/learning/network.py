"""The networks. One of them shares its weights between cards, and runs on playable cards alone."""

import math
from collections.abc import Mapping

import numpy as np

from card_agents.learning.checkpoint import Checkpoint
from card_agents.learning.config import Config
from card_envs.compiled import Array
from card_envs.errors import needs_extra
from card_envs.layout import Layout

with needs_extra("train"):
    import torch
    from torch import Tensor, nn

CARDS, RANKS = 52, 13


def _places(layout: Layout, size: int) -> tuple[Tensor, Tensor]:
    """Where the parts with a value for each of `size` cards lie, [values, size], and the rest."""
    by_card = np.concatenate([np.full(math.prod(s), s[-1] == size) for s in layout.values()])
    places = torch.arange(layout.size)
    return places[by_card].reshape(-1, size), places[~by_card]


def _relations(size: int) -> Tensor:
    """[card, other card, relation]: whose rows a card reads, summed by relation."""
    if size == RANKS:
        return torch.eye(RANKS)[:, :, None]
    suit, rank = np.divmod(np.arange(CARDS), RANKS)
    red, major = (suit == 1) | (suit == 2), suit >= 2
    higher_by = rank - rank[:, None]
    same_suit, same_colour = suit == suit[:, None], red == red[:, None]
    relations = [
        same_suit & (higher_by == 0),
        same_suit & (higher_by == 1),
        same_suit & (higher_by == -1),
        same_suit * (higher_by > 1) / 3,
        same_suit * (higher_by < -1) / 3,
        same_colour & ~same_suit & (higher_by == 0),
        ~same_colour & ~major & (higher_by == 1),
        ~same_colour & major & (higher_by == 1),
        ~same_colour & (higher_by == -1),
    ]
    return torch.tensor(np.stack(relations, axis=2), dtype=torch.float32)


def _layers(inputs: int, width: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU())


class Reader(nn.Module):
    """Splits observations into a row for each card, and a summary in which suits are alike.

    In a game that shows only ranks, such as Go Fish, a rank stands for a card.
    """

    places: Tensor
    scale: Tensor

    def __init__(self, layout: Layout) -> None:
        super().__init__()
        self.cards = CARDS if any(shape[-1] == CARDS for shape in layout.values()) else RANKS
        by_card, rest = _places(layout, self.cards)
        self.row_size = len(by_card)
        self.summary_size = self.row_size * (RANKS if self.cards == CARDS else 1) + len(rest)
        places = torch.cat([by_card.flatten(), rest])
        # Counts seldom come near their bounds, so dividing by a whole bound would drown them.
        bounds = torch.tensor(np.abs(np.array(layout.bounds(), np.float32)).max(axis=0))
        self.register_buffer("places", places, persistent=False)
        self.register_buffer("scale", bounds.clamp(min=1).rsqrt()[places], persistent=False)
        self.in_order = bool((places == torch.arange(layout.size)).all())

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        """The rows, [games, values, cards], and the summaries."""
        values = (observations if self.in_order else observations[:, self.places]) * self.scale
        edge = self.row_size * self.cards
        rows = values[:, :edge].unflatten(1, (self.row_size, self.cards))
        if self.cards == CARDS:
            clubs, diamonds, hearts, spades = rows.split(RANKS, dim=2)  # type: ignore[no-untyped-call]
            pooled = (clubs + diamonds + hearts + spades).flatten(1) / 2
        else:
            pooled = rows.sum(dim=2) / 4
        return rows, torch.cat([pooled, values[:, edge:]], dim=1)


class CardActor(nn.Module):
    """Logits. A card's moves come from its row, its neighbours' rows and the summary."""

    card_actions: Tensor
    other_actions: Tensor
    relations: Tensor

    def __init__(self, observation_layout: Layout, action_layout: Layout, width: int) -> None:
        super().__init__()
        self.reader = reader = Reader(observation_layout)
        card_actions, other_actions = _places(action_layout, reader.cards)
        self.register_buffer("card_actions", card_actions.T.contiguous(), persistent=False)
        self.register_buffer("other_actions", other_actions, persistent=False)
        self.register_buffer("relations", _relations(reader.cards), persistent=False)
        self.table = _layers(reader.summary_size, width)
        self.from_rows = nn.Linear(reader.row_size * self.relations.shape[2], width)
        self.from_table = nn.Linear(width, width, bias=False)
        self.from_rank = nn.Parameter(torch.zeros(RANKS, width))
        self.card = nn.Sequential(nn.ReLU(), nn.Linear(width, width), nn.ReLU())
        # Heads of zeros make the first policy uniform.
        self.card_head = nn.Parameter(torch.zeros(width, len(card_actions)))
        self.other_head = nn.Parameter(torch.zeros(width, len(other_actions)))

    def forward(self, observations: Tensor, masks: Tensor) -> Tensor:
        return self.logits(*self.reader(observations), masks)

    def logits(self, rows: Tensor, summaries: Tensor, masks: Tensor) -> Tensor:
        table = self.table(summaries)
        logits = torch.zeros(masks.shape)
        logits[:, self.other_actions] = table @ self.other_head
        playable = masks.numpy()[:, self.card_actions.T.numpy()].any(axis=1)
        games, cards = map(torch.from_numpy, playable.nonzero())
        related = torch.bmm(rows.index_select(0, games), self.relations.index_select(0, cards))
        hidden = (
            self.from_rows(related.flatten(1))
            + self.from_table(table).index_select(0, games)
            + self.from_rank.index_select(0, cards % RANKS)
        )
        logits[games[:, None], self.card_actions[cards]] = self.card(hidden) @ self.card_head
        return logits


class MlpActor(nn.Sequential):
    """The layers of an `MlpPolicy` that give its logits."""

    def forward(self, observations: Tensor, masks: Tensor) -> Tensor:  # type: ignore[override]
        logits: Tensor = super().forward(observations.float())  # type: ignore[no-untyped-call]
        return logits


def new_critic(reader: Reader, width: int) -> nn.Sequential:
    return nn.Sequential(*_layers(reader.summary_size, width), nn.Linear(width, 1))


def new_actor(config: Config) -> nn.Module:
    network = config.tables["network"]
    seen = config.game.observation_layout(config.options)
    actions, width = config.game.action_layout(config.options), network.width
    with torch.random.fork_rng([]):  # Loading an agent must not shift anyone's random numbers.
        if network.policy == "cards":
            return CardActor(seen, actions, width)
        hidden = nn.Linear(seen.size, width), nn.Tanh(), nn.Linear(width, width), nn.Tanh()
        return MlpActor(*hidden, nn.Linear(width, actions.size))


def masked_log_chances(logits: Tensor, masks: Tensor) -> Tensor:
    """Exact for logits of any size: a masked action's chance is 0, and its logarithm finite."""
    lowest = torch.finfo(logits.dtype).min
    return torch.where(masks, logits, lowest).log_softmax(dim=1).clamp(min=lowest)


@torch.no_grad()
def chances(actor: nn.Module, observations: Array, masks: Array) -> Array:
    allowed = torch.from_numpy(masks != 0)
    logits = actor(torch.tensor(observations), allowed)
    return masked_log_chances(logits, allowed).softmax(dim=1).numpy()


def weights_of(module: nn.Module, prefix: str) -> dict[str, Array]:
    return {f"{prefix}.{name}": value.numpy() for name, value in module.state_dict().items()}


def load_weights(module: nn.Module, checkpoint: Checkpoint, prefix: str) -> None:
    weights: Mapping[str, Array] = checkpoint.under(prefix)
    try:
        module.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
    except RuntimeError as error:
        raise ValueError(
            f"the checkpoint {checkpoint.path} holds another network than its config describes"
        ) from error
