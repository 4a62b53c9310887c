"""The agent that asks a language model for its moves."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from card_agents.agent.base import Agent
from card_agents.agent.notes import GAME_WITH_TALK, Note, plain_line
from card_agents.agent.proxy import Proxy
from card_agents.agent.turn import Turn
from card_agents.text.prompts import ASKED_AGAIN, TEMPLATE, Prompter
from card_agents.text.replies import LONGEST_REPLY, Reply, read_reply
from card_agents.text.saved_replies import SavedReplies
from card_envs.compiled import Array
from card_envs.engine.inputs import sample
from card_envs.errors import InputTypeError
from card_envs.games import Game
from card_envs.options import Flag, Options, Whole

_LONGEST_NAME = 200


class TextAgent:
    """A player that reads a prompt and answers in words, such as a language model.

    Give it wherever an agent is taken. It plays every game, and is asked only where it has a
    choice. If a reply names no legal move, it is asked once more, and then plays at random.

    Args:
        complete: A function from a list of prompts to a list with a reply for each.
        template: The text of a prompt. `{player}`, `{rules}`, `{instructions}`, `{history}`,
            `{view}` and `{moves}` are filled in. The default is `TextAgent.TEMPLATE`.
        talk: In Fifty-Two, whether it may send messages and claim a hand class.
        replies: A JSON Lines file for the prompts and replies of this one model. The replies that
            it holds already are used before the model is asked.
        name: What results and records call the agent. By default that is `"TextAgent"`, or the
            `module:name` under which it is loaded.
        history_lines: The most lines of `{history}`. Older ones are left out.

    Raises:
        InputError: An argument is not valid.

    Example:
        >>> agent = TextAgent(lambda prompts: ["I **stay**."] * len(prompts))
        >>> result = card_agents.evaluate(agent, "fifty_two", 2, num_players=2, max_draw=0)
        >>> result.summary()["unclear_share"]
        0.0
    """

    TEMPLATE = TEMPLATE

    def __init__(
        self,
        complete: Callable[[list[str]], Sequence[str]],
        template: str = TEMPLATE,
        *,
        talk: bool = False,
        replies: str | os.PathLike[str] | None = None,
        name: str = "",
        history_lines: int = 1000,
    ) -> None:
        if not callable(complete):
            raise InputTypeError(f"complete must be a function of prompts, not {complete!r:.60}")
        if not isinstance(name, str) or len(name) > _LONGEST_NAME:
            raise InputTypeError(
                f"name is text of up to {_LONGEST_NAME} characters, not {name!r:.60}"
            )
        if not isinstance(replies, str | os.PathLike | None):
            raise InputTypeError(f"replies must be the path of a file, not {replies!r:.60}")
        self.complete, self.name, self.talk = complete, plain_line(name), Flag().check("talk", talk)
        self._prompter = Prompter(template, Whole(0, 10**9).check("history_lines", history_lines))
        self._saved = None if replies is None else SavedReplies(Path(replies))


class TextSeat(Agent):
    """A `TextAgent` in one game. Its prompts hold only what a turn gives any agent."""

    slow = reads_text = True
    has_memory = False  # The batch's journal has it, so a game can be replayed without asking.
    _takes_any_options = True

    def __init__(self, game: Game, options: Options, seed: int, model: TextAgent) -> None:
        super().__init__(game, options, seed)
        self.model, self.name = model, model.name or type(model).__name__
        self._talks = model.talk and game.name == GAME_WITH_TALK

    def play(self, turn: Turn) -> Array:
        # Drawn for every row, so that one unclear reply does not change the later random moves.
        actions = sample(turn.masks, self.random)
        game, records = self.game, turn.snapshot.records
        legal, prompts = dict[int, dict[str, int]](), dict[int, str]()
        for row in np.flatnonzero(np.count_nonzero(turn.masks, axis=1) > 1).tolist():
            allowed = np.flatnonzero(turn.masks[row]).tolist()
            legal[row] = {game.notation.move_name(records[row], each): each for each in allowed}
            known = game, turn.snapshot.options, records[row], turn.seen[row], legal[row]
            prompts[row] = self.model._prompter.prompt(*known, self._talks)

        for asked, preface in enumerate(("", ASKED_AGAIN), start=1):
            replies = self._ask([preface + prompt for prompt in prompts.values()])
            for row, text in zip([*prompts], replies, strict=True):
                reply = read_reply(text, legal[row], game.notation.REFUSALS)
                turn._notes[row] = self._note(reply, asked)
                if reply.move is not None:
                    actions[row] = legal[row][reply.move]
                    del prompts[row]
        return actions

    def _note(self, reply: Reply, asked: int) -> Note:
        if reply.move is not None and self._talks:
            return Note(reply.message, reply.claim, asked=asked)
        return Note(asked=asked, unclear=reply.move is None)

    def _ask(self, prompts: list[str]) -> list[str]:
        saved = self.model._saved
        known = [saved.take(self.name, each) if saved else None for each in prompts]
        new = [prompt for prompt, reply in zip(prompts, known, strict=True) if reply is None]
        replies = self._checked(self.model.complete(new.copy()), len(new)) if new else []
        if saved and new:
            saved.add(self.name, new, replies)
        fresh = iter(replies)
        return [next(fresh) if reply is None else reply for reply in known]

    def _checked(self, replies: Any, count: int) -> list[str]:
        """A server gives None where a model has said nothing."""
        is_list = isinstance(replies, Iterable) and not isinstance(replies, str | bytes | dict)
        listed = list(replies) if is_list else []
        if len(listed) != count or not all(isinstance(each, str | None) for each in listed):
            raise InputTypeError(
                f"for {count} prompts, the function complete of {self.name} must return a list of "
                f"{count} texts, not {listed or replies!r:.80}"
            )
        return [(each or "")[-LONGEST_REPLY:] for each in listed]


@contextmanager
def saving_replies(agents: Iterable[Agent], games: Path | None, command: Any) -> Iterator[bool]:
    """In this block, the text agents with no file of their own save replies beside these games.

    `command` is all that decides the games. The block is told whether it resumes that command.
    """
    inner = [agent.agent if isinstance(agent, Proxy) else agent for agent in agents]
    models = [each.model for each in inner if isinstance(each, TextSeat)]
    if not models or games is None or (games.exists() and not (games.is_file() or games.is_dir())):
        yield False  # Nothing lies beside a pipe.
        return
    path = games.resolve().with_name(f"{games.resolve().name.removesuffix('.jsonl')}.replies.jsonl")
    saved = SavedReplies(path, hashlib.sha256(json.dumps(command).encode()).hexdigest()[:16])
    saved.mark("started")
    lent = [model for model in models if model._saved is None]
    for model in lent:
        model._saved = saved
    try:
        yield saved.resumes
    finally:
        for model in lent:
            model._saved = None
    saved.mark("finished")
