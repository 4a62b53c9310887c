"""What PettingZoo's two interfaces share."""

from typing import Any

import numpy as np
from gymnasium.spaces import Discrete

from card_envs.adapters import spaces
from card_envs.adapters.single import SingleGame
from card_envs.compiled import Array
from card_envs.layout import Layout
from card_envs.options import unknown
from card_envs.render import RENDER_FPS, RENDER_MODES

METADATA = {"render_modes": list(RENDER_MODES), "render_fps": RENDER_FPS}


class TableAdapter(SingleGame):
    metadata: dict[str, Any]
    possible_agents: list[str]
    observation_spaces: dict[str, Any]
    action_spaces: dict[str, Any]

    def _seat_players(self, num_actions: int) -> None:
        batch = self.batch
        self.metadata = {**METADATA, "name": f"{batch.game.name}_v0", "is_parallelizable": False}
        self.possible_agents = [f"player_{seat}" for seat in range(batch.num_players)]
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self.observation_spaces = {
            agent: spaces.with_mask(spaces.float_box(batch.observation_layout), num_actions)
            for agent in self.possible_agents
        }
        self.action_spaces = {agent: Discrete(num_actions) for agent in self.possible_agents}
        self.state_layout: Layout = batch.state_layout
        self.state_space = spaces.box(self.state_layout)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        for space in self.observation_spaces.values():
            spaces.widen(space["observation"])  # Release 0.1 pickled it as int8.

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Discrete[np.int64]:
        space: Discrete[np.int64] = self.action_spaces[agent]
        return space

    def information_state(self, seat: int | str = 0) -> list[str]:
        """Tell everything that a seat has seen in this game.

        Args:
            seat: The seat's number, or a player's name such as `"player_1"`.

        Returns:
            Lines of text, oldest first.
        """
        return super().information_state(self._seat_of(seat) if isinstance(seat, str) else seat)

    def picture(
        self, mode: str = "svg", seat: int | str | None = None, reveal: bool = False
    ) -> Any:
        """Draw the game, whatever the environment's `render_mode` is.

        Args:
            mode: `"svg"`, `"ansi"` or `"rgb_array"`.
            seat: The number or the name of the player whose view is drawn. By default it is the
                player to act.
            reveal: Whether to show every card, the hidden ones too.

        Returns:
            An SVG document, coloured text, or a uint8 array of the shape (608, 896, 3).

        Raises:
            InputError: The mode or the seat is not valid.
        """
        return super().picture(mode, self._seat_of(seat) if isinstance(seat, str) else seat, reveal)

    def state(self) -> Array:
        """Give the whole table, hidden cards included, for a centralized critic.

        Never give it to a policy, which would then see the other players' cards.

        Returns:
            A flat int8 array. `state_layout` names its parts.
        """
        state: Array = self.batch.state()[0]
        return state

    def _seen(self, agent: str, observation: Array, mask: Array) -> dict[str, Array]:
        dtype = self.observation_spaces[agent]["observation"].dtype
        return {"observation": observation.astype(dtype), "action_mask": mask.copy()}

    def _seat_of(self, agent: str) -> int:
        if agent not in self._seats:
            raise unknown("player", agent, self.possible_agents)
        return self._seats[agent]
