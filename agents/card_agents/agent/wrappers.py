"""The agents that play every game: random play, and whatever a user brings."""

import inspect
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np

from card_agents.agent.base import Agent, Policy
from card_agents.agent.sb3_models import FrameStack, has_finite_weights, preferences, wrappers_of
from card_agents.agent.slots import Slots
from card_agents.agent.teams import TEAM_SIZE
from card_agents.agent.turn import Setting, Turn, unguarded
from card_envs.adapters.seats import plays_turns
from card_envs.compiled import Array
from card_envs.engine.inputs import read_whole_numbers, sample
from card_envs.errors import IllegalActionError, InputError, InputTypeError
from card_envs.games import Game
from card_envs.options import Flag, Options

# By the id of a user's object: it has one memory, however often it is loaded.
_SLOTS_OF: weakref.WeakValueDictionary[int, Slots] = weakref.WeakValueDictionary()


class RandomAgent(Policy):
    loop_guard = False
    _takes_any_options = True

    def play(self, turn: Turn) -> Array:
        return sample(turn.masks, self.random)

    def probabilities_in(self, turn: Turn) -> Array:
        probabilities: Array = turn.masks / turn.masks.sum(axis=1, keepdims=True)
        return probabilities


class FunctionAgent(Policy):
    """Plays by a function from observations and masks to actions or probabilities."""

    _takes_any_options = True

    def __init__(self, game: Game, options: Options, seed: int, function: Callable[..., Any]):
        super().__init__(game, options, seed)
        self.function = function

    def play(self, turn: Turn) -> Any:
        return self.function(turn.observations, turn.masks)


class ObjectAgent(Agent):
    """Plays by a user's object that has `play(turn)`, and perhaps `start(setting)`."""

    _takes_any_options = True

    def __init__(self, game: Game, options: Options, seed: int, player: Any) -> None:
        super().__init__(game, options, seed)
        self.player = player
        self._memory_slots = _SLOTS_OF.setdefault(id(player), Slots())

    def start(self, setting: Setting) -> None:
        self.player.start(setting)

    @property
    def _has_start(self) -> bool:
        return hasattr(self.player, "start")

    def play(self, turn: Turn) -> Any:
        return self.player.play(turn)


class ModelAgent(Agent):
    """Plays the likeliest legal actions of a model with Stable-Baselines3's `predict`."""

    _takes_any_options = True
    _has_worlds = False

    def __init__(self, game: Game, options: Options, seed: int, model: Any) -> None:
        super().__init__(game, options, seed)
        self.model = model
        parameters = inspect.signature(model.predict).parameters
        takes_any = any(each.kind == each.VAR_KEYWORD for each in parameters.values())
        self._keywords = {
            name
            for name in ("state", "episode_start", "deterministic", "action_masks")
            if takes_any or name in parameters
        }
        space = getattr(model, "observation_space", None)
        self._mask_is_observed = "action_mask" in getattr(space, "spaces", ())
        self._wrappers = self._checked_wrappers()
        if not has_finite_weights(model):
            raise InputError("the model has weights that are not finite: its training has diverged")
        self._state: list[Array] = []  # Each part is [layers, slots, units].

    def play(self, turn: Turn) -> Array:
        slots, seen = turn.slots, self._as_in_training(turn)
        self._make_room(slots)
        for part in self._state:
            part[:, slots[turn.first]] = 0
        given = {
            "state": tuple(part[:, slots] for part in self._state) or None,
            "episode_start": turn.first,
            "deterministic": True,
            "action_masks": turn.masks.astype(bool),
        }
        reply, state = self.model.predict(seen, **{name: given[name] for name in self._keywords})
        if state is not None:
            self._state = self._state or [np.asarray(part)[:, :0] for part in state]
            self._make_room(slots)
            for own, part in zip(self._state, state, strict=True):
                own[:, slots] = part
        actions = read_whole_numbers(f"the actions of {self.name}", reply, len(slots))
        if "action_masks" in self._keywords or _allows(turn.masks, actions):
            return actions
        if (values := preferences(self.model, seen, given["state"], turn.first)) is not None:
            likeliest: Array = np.where(turn.masks, values, -np.inf).argmax(axis=1)
            return likeliest
        if not _allows(unguarded(turn).masks, actions):
            raise IllegalActionError(
                f"{self.name} has chosen a masked action, and cannot tell which legal one it likes "
                "best: give its predict an argument action_masks"
            )
        return actions

    def _as_in_training(self, turn: Turn) -> Any:
        seen: Any = turn.observations
        if self._mask_is_observed:
            seen = {"observation": seen, "action_mask": turn.masks}
        for wrapper in self._wrappers:
            is_stack = isinstance(wrapper, FrameStack)
            seen = (
                wrapper(seen, turn.slots, turn.first) if is_stack else wrapper.normalize_obs(seen)
            )
        return seen

    def _make_room(self, slots: Array) -> None:
        for index, part in enumerate(self._state):
            if (missing := int(slots.max()) + 1 - part.shape[1]) > 0:
                blanks = np.zeros((len(part), missing, *part.shape[2:]), part.dtype)
                self._state[index] = np.concatenate([part, blanks], axis=1)

    def _checked_wrappers(self) -> list[Any]:
        """Refuse a model whose spaces are not the game's, nor a stack of its observations."""
        size = self.game.observation_layout(self.options).size
        actions = self.game.action_layout(self.options).size
        space: Any = getattr(self.model, "observation_space", None)
        space = space["observation"] if self._mask_is_observed else space
        own_shape = getattr(space, "shape", None) or (size,)
        own_actions = getattr(getattr(self.model, "action_space", None), "n", actions)
        if len(own_shape) != 1 or own_shape[0] % size or own_actions != actions:
            raise InputError(
                f"the model takes observations of shape {own_shape} and has {own_actions} actions, "
                f"but {self.game.name} with these options has ({size},) and {actions}"
            )
        return wrappers_of(self.model, frames=own_shape[0] // size)


def _allows(masks: Array, actions: Array) -> bool:
    chosen = np.arange(masks.shape[1]) == actions[:, None]
    return bool((chosen & (masks != 0)).any(axis=1).all())


def as_agent(thing: Any, game: Game, options: Options, seed: int) -> Agent:
    """A class, an object with `play`, a model with `predict` or a function, as an agent."""
    if isinstance(thing, type):
        thing = _instance_of(thing, game, options, seed)
    agent: Agent
    if isinstance(thing, Agent):
        agent = thing
        if not hasattr(agent, "game"):
            raise InputTypeError(
                f"{type(agent).__name__} must call Agent.__init__(game, options, seed)"
            )
        _read_attributes(agent, thing)
        if agent.name != Agent.name:
            return agent
    elif plays_turns(thing):
        agent = ObjectAgent(game, options, seed, thing)
        _read_attributes(agent, thing)
    elif callable(getattr(thing, "predict", None)) and not _is_only_a_function(thing):
        agent = ModelAgent(game, options, seed, thing)
    elif callable(thing):
        agent = FunctionAgent(game, options, seed, thing)
    else:
        raise InputTypeError(
            "an agent is a name, a run's folder, a function, a class or an object with play(turn), "
            f"or a model with predict, not {thing!r:.60}"
        )
    agent.slow = agent.slow or getattr(thing, "slow", False) is True
    unnamed = "function" if isinstance(agent, FunctionAgent) else type(thing).__name__
    agent.name = getattr(thing, "__name__", unnamed)
    return agent


def _read_attributes(agent: Agent, thing: Any) -> None:
    agent.team_size = TEAM_SIZE.check("team_size", getattr(thing, "team_size", 1))
    agent.shares_cards = Flag().check("shares_cards", getattr(thing, "shares_cards", False))
    agent.reads_text = Flag().check("reads_text", getattr(thing, "reads_text", False))


def _is_only_a_function(thing: Any) -> bool:
    """Some callables have a `predict` of their own, which is not Stable-Baselines3's."""
    return callable(thing) and "episode_start" not in inspect.signature(thing.predict).parameters


def _instance_of(kind: type, game: Game, options: Options, seed: int) -> Any:
    choices = [(game, options, seed), ()] if issubclass(kind, Agent) else [()]
    for arguments in choices:
        try:
            inspect.signature(kind).bind(*arguments)
        except TypeError:
            continue
        return kind(*arguments)
    raise InputTypeError(
        f"the class {kind.__name__} needs arguments: give an instance of it instead"
    )
