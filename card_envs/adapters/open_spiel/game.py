"""The game, state and observer that OpenSpiel asks of a game written in Python."""

import functools
import json
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import quote, unquote

import numpy as np
import pyspiel

from card_envs.adapters.open_spiel.moments import Moment
from card_envs.compiled import Array
from card_envs.engine.batch import Snapshot
from card_envs.errors import InputError
from card_envs.games import Game, find_preset
from card_envs.options import Options, Whole

# A game begins with a chance node for each byte of its seed, which decides all its shuffles.
_SEED_BYTES, _BYTES = 4, 256
# OpenSpiel needs these figures, also of a game that declares none.
_ANY_RETURN, _ANY_LENGTH = (-1e18, 1e18), 10**6
_LONGEST = 2**31 - 1 - _SEED_BYTES  # OpenSpiel counts moves in 32 bits.


def make_game(name: str, options: Mapping[str, Any]) -> Any:
    game, preset = find_preset(name)
    settled, defaults = game.options(**preset | dict(options)).as_dict(), game.options().as_dict()
    changed = {key: value for key, value in settled.items() if value != defaults[key]}
    # One escaped string, since OpenSpiel's parameters cannot hold None, a list or a comma.
    return _class_for(game)({"options": quote(json.dumps(changed, separators=(",", ":")))})


@functools.cache
def _class_for(game: Game) -> type:
    """Registered, so that OpenSpiel can load a game again from its string."""
    kind = type(f"OpenSpielGame_{game.name}", (OpenSpielGame,), {"definition": game})
    pyspiel.register_game(_type_of(game, game.options()), kind)
    return kind


def _type_of(game: Game, options: Options) -> Any:
    kinds = pyspiel.GameType
    return kinds(
        short_name=f"card_envs_{game.name}",
        long_name=game.title,
        dynamics=kinds.Dynamics.SEQUENTIAL,
        chance_mode=kinds.ChanceMode.EXPLICIT_STOCHASTIC,
        information=kinds.Information.IMPERFECT_INFORMATION,
        utility=kinds.Utility.ZERO_SUM if game.is_zero_sum(options) else kinds.Utility.GENERAL_SUM,
        reward_model=kinds.RewardModel.REWARDS if game.solitaire else kinds.RewardModel.TERMINAL,
        max_num_players=options.players,
        min_num_players=options.players,
        provides_information_state_string=True,
        provides_information_state_tensor=True,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification={"options": quote("{}")},
    )


def _info_of(game: Game, options: Options) -> Any:
    facts, is_our_solitaire = game.facts(options), game.parts.read_position is not None
    low, high = (0.0, 1.0) if is_our_solitaire else facts.return_bounds or _ANY_RETURN
    length = int(game.blank(options)["max_steps"][0]) or facts.longest_game or _ANY_LENGTH
    return pyspiel.GameInfo(
        num_distinct_actions=game.action_layout(options).size,
        max_chance_outcomes=_BYTES,
        num_players=options.players,
        min_utility=low,
        max_utility=high,
        utility_sum=0.0 if facts.is_zero_sum else None,
        max_game_length=min(length, _LONGEST),
    )


class OpenSpielGame(pyspiel.Game):  # type: ignore[misc]
    definition: Game

    def __init__(self, params: Mapping[str, Any] | None = None) -> None:
        game, params = self.definition, dict(params or {})
        self.options = game.options(**json.loads(unquote(params.get("options", "{}"))))
        super().__init__(_type_of(game, self.options), _info_of(game, self.options), params)

    def __reduce__(self) -> tuple[Any, ...]:
        return make_game, (self.definition.name, self.options.as_dict())

    def new_initial_state(self) -> "OpenSpielState":
        return OpenSpielState(self)

    def state_from(self, snapshot: Snapshot) -> "OpenSpielState":
        """Turn a saved game into an OpenSpiel state.

        Args:
            snapshot: A snapshot of one game, such as `turn.snapshot[row]`.

        Returns:
            The state. Its returns count from this position on.

        Raises:
            InputError: The snapshot holds several games, another game or other options.
        """
        if not isinstance(snapshot, Snapshot) or len(snapshot) != 1:
            raise InputError("a state is made from a snapshot of one game, as turn.snapshot[row]")
        if (snapshot.game, snapshot.options) != (self.definition, self.options):
            raise InputError(
                f"the snapshot is of {snapshot.game.name} with {snapshot.options.as_dict()}, "
                f"and this game is {self.definition.name} with {self.options.as_dict()}"
            )
        return OpenSpielState(self, Moment.of(snapshot))

    def max_chance_nodes_in_history(self) -> int:
        return _SEED_BYTES

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> "_Observer | None":
        """Only what one seat sees can be observed. For any other view OpenSpiel expects None."""
        if params:
            raise InputError("an observer shows what one seat sees, and takes no parameters")
        own = pyspiel.PrivateInfoType.SINGLE_PLAYER
        if iig_obs_type and (iig_obs_type.private_info, iig_obs_type.public_info) != (own, True):
            return None
        return _Observer(
            self.definition, self.options, bool(iig_obs_type and iig_obs_type.perfect_recall)
        )


class OpenSpielState(pyspiel.State):  # type: ignore[misc]
    def __init__(self, game: OpenSpielGame, moment: Moment | None = None) -> None:
        super().__init__(game)
        self._seed, self._moment = b"", moment

    def __reduce__(self) -> tuple[Any, ...]:
        """With its game, which another process must register before it can read the state."""
        return _read_state, (self.get_game(), self.serialize())

    def current_player(self) -> int:
        if self._moment is None:
            return int(pyspiel.PlayerId.CHANCE)
        return int(pyspiel.PlayerId.TERMINAL) if self._moment.is_over else self._moment.player

    def is_terminal(self) -> bool:
        return self._moment is not None and self._moment.is_over

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return [(byte, 1 / _BYTES) for byte in range(_BYTES)]

    def rewards(self) -> list[float]:
        if self._moment and self._moment.snapshot.game.solitaire:
            return list(self._moment.rewards)
        return self.returns()

    def returns(self) -> list[float]:
        """A table pays at the end, since OpenSpiel's agents miss what others' moves pay them."""
        moment = self._moment
        if moment and (moment.is_over or moment.snapshot.game.solitaire):
            return list(moment.returns)
        return [0.0] * self.num_players()

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> Any:
        """A state that the player cannot tell from this one. Its `history()` starts empty."""
        seed = int(sampler() * 2**53)
        return OpenSpielState(
            self.get_game(), self._moment and self._moment.resampled(player, seed)
        )

    def _legal_actions(self, player: int) -> list[int]:
        return self._moment.legal if self._moment else []

    def _apply_action(self, action: int) -> None:
        if self._moment:
            self._moment = self._moment.after(action)
            return
        self._seed += bytes([Whole(0, _BYTES - 1).check("a chance outcome", action)])
        if len(self._seed) == _SEED_BYTES:
            game = self.get_game()
            self._moment = Moment.dealt(game.definition, game.options, int.from_bytes(self._seed))

    def _action_to_string(self, player: int, action: int) -> str:
        if player == pyspiel.PlayerId.CHANCE:
            return f"seed byte {action}"
        if self._moment is None or action not in self._moment.legal:
            return f"action {action}"
        return self._moment.snapshot.game.notation.move_name(self._moment.record, action)

    def __str__(self) -> str:
        if self._moment is None:
            return f"seed {self._seed.hex()}"
        return json.dumps(self._moment.snapshot.game.notation.position(self._moment.record))


def _read_state(game: OpenSpielGame, serialized: str) -> Any:
    """Pickled states hold this function's name: never move it."""
    return game.deserialize_state(serialized)


class _Observer:
    def __init__(self, game: Game, options: Options, remembers: bool) -> None:
        self._remembers = remembers
        layouts = {
            "": game.observation_layout(game.with_features(options) if remembers else options)
        }
        if remembers and (history := game.history_layout(options)):
            layouts["history_"] = history
        self.tensor = np.zeros(sum(layout.size for layout in layouts.values()), np.float32)
        self.dict: dict[str, Array] = {}
        start = 0
        for prefix, layout in layouts.items():
            parts = layout.split(self.tensor[start : start + layout.size])
            self.dict |= {prefix + name: part for name, part in parts.items()}
            start += layout.size

    def set_from(self, state: OpenSpielState, player: int) -> None:
        if (moment := state._moment) is None:
            self.tensor[:] = 0
        else:
            self.tensor[:] = (
                moment.memory(player) if self._remembers else moment.observation(player)
            )

    def string_from(self, state: OpenSpielState, player: int) -> str:
        if (moment := state._moment) is None:
            return f"player_{player} waits for the deal"
        return (
            moment.account(player)
            if self._remembers
            else moment.observation(player).tobytes().hex()
        )
