"""All that an agent is shown of a game: a setting before it plays, and then turns."""

from dataclasses import dataclass, field, replace

import numpy as np

from card_agents.agent.notes import Note
from card_envs import Batch, Snapshot
from card_envs.compiled import Array
from card_envs.engine.batch import NUM_ENVS
from card_envs.engine.inputs import read_seed
from card_envs.errors import InputError
from card_envs.games import Game
from card_envs.layout import Layout
from card_envs.options import Options, Whole


@dataclass(frozen=True)
class Setting:
    """What an agent is about to play. Its `start` is called with one.

    Attributes:
        game: The game. `game.name` is its name, such as `"go_fish"`.
        options: The game's options, each as an attribute. `options.as_dict()` gives them all.
        seed: A seed for the agent's own random choices.
        num_slots: How many rows of memory the agent needs. `Turn.slots` are below this number.
    """

    game: Game
    options: Options
    seed: int
    num_slots: int

    @property
    def observation_layout(self) -> Layout:
        """The named parts of an observation."""
        return self.game.observation_layout(self.options)

    @property
    def action_layout(self) -> Layout:
        """The named groups of actions."""
        return self.game.action_layout(self.options)


@dataclass(frozen=True, eq=False)
class Turn:
    """Some decisions of one agent, with a row for each. Its `play` is called with one.

    A turn holds copies, and never the true place of a hidden card. The one exception is
    `partners`, for a team that shares its cards.

    Attributes:
        observations: What each player sees, as int8 of the shape [rows, observation size].
        masks: 1 for each action that the agent may choose, in the shape [rows, actions].
        slots: For each row, the number under which to keep the memory of its game and seat.
        first: For each row, whether this is the seat's first decision in an episode. If so,
            clear that slot's memory.
        member: In a team, which member is to act in all rows. Member 1 sits on member 0's left.
        partners: In a team that shares its cards, the other members' own observations, in the
            shape [rows, team size - 1, observation size]. They start from the next member, and go
            round the team. For any other agent it is None.
    """

    observations: Array
    masks: Array
    slots: Array
    first: Array
    _snapshot: Snapshot | None = field(repr=False)
    _legal: Array | None = field(default=None, repr=False)  # The masks before the loop guard.
    member: int = 0
    partners: Array | None = None
    _seen: list[list[str]] | None = field(default=None, repr=False)
    _notes: dict[int, Note] = field(default_factory=dict, repr=False)  # By row.

    @property
    def seen(self) -> list[list[str]]:
        """For each row, all that its seat has seen and heard since the deal, as lines of text."""
        if self._seen is None:
            raise InputError(
                "this turn has no text: the agent needs the attribute reads_text = True, and the "
                "suite's memory track gives none"
            )
        return self._seen

    def say(self, row: int, message: str = "", claim: str | None = None) -> None:
        """Talk to the table of Fifty-Two, along with the move that you choose in one row.

        Args:
            row: The row of this turn.
            message: Any text of up to 200 characters.
            claim: The hand class that the player claims to hold, such as `"full house"`.

        Raises:
            InputError: The message is too long, or the claim is no hand class.
        """
        row = Whole(0, len(self.masks) - 1).check("row", row)
        self._notes[row] = Note.of({"message": message, "claim": claim})

    @property
    def snapshot(self) -> Snapshot:
        """One world for each row: its game, with every card that its seat cannot see reshuffled."""
        if self._snapshot is None:
            raise InputError(
                "this turn has no worlds: it is of the suite's memory track, or was made for "
                "an agent that looks at no worlds"
            )
        self._snapshot.game.require_sound_worlds(self._snapshot.options)
        return self._snapshot

    def worlds(self, count: int, seed: int) -> Batch:
        """Sample worlds (determinizations) to search in.

        A world is a copy of a row's game in which every card that the row's seat cannot see is
        reshuffled. It depends only on what that seat knows.

        Args:
            count: How many worlds to make for each row.
            seed: The seed of the reshuffling.

        Returns:
            A batch with `count` worlds of row 0, then `count` worlds of row 1, and so on. It
            does not reset finished games, and you may play on it freely.

        Raises:
            InputError: There would be too many worlds, or this turn has none.
        """
        count, rows = Whole(1, NUM_ENVS.high).check("count", count), len(self.masks)
        if count * rows > NUM_ENVS.high:
            raise InputError(
                f"{count:,} worlds for each of {rows:,} rows are past the limit of "
                f"{NUM_ENVS.high:,}: ask for fewer, or give the agent `slow = True`"
            )
        read_seed(seed)
        known = self.snapshot
        batch = Batch(known.game.name, count * rows, autoreset=False, **known.options.as_dict())
        seats = batch.restore(known[np.arange(rows).repeat(count)]).player
        batch.resample_hidden(seats, seed)
        return batch


def plain_turn(observations: Array, masks: Array) -> Turn:
    """A turn with no worlds and no past, which is all that a `Policy` needs."""
    rows = len(masks)
    return Turn(observations, masks, np.arange(rows), np.ones(rows, bool), None)


def subset(turn: Turn, rows: Array) -> Turn:
    arrays = turn.observations[rows], turn.masks[rows], turn.slots[rows], turn.first[rows]
    snapshot = None if turn._snapshot is None else turn._snapshot[rows]
    return Turn(*arrays, snapshot, None if turn._legal is None else turn._legal[rows])


def unguarded(turn: Turn) -> Turn:
    """The turn with every legal move, as its worlds show them too."""
    return turn if turn._legal is None else replace(turn, masks=turn._legal)
