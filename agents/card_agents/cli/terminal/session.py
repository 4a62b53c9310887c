"""One game between a person and any agents, a line of input at a time."""

import dataclasses
import shutil
import textwrap
from collections.abc import Callable, Mapping
from time import monotonic
from typing import NamedTuple

import numpy as np

from card_agents.agent.base import Agent, ask
from card_agents.agent.notes import (
    GAME_WITH_TALK,
    Note,
    leave_notes,
    take_notes,
)
from card_agents.cli.terminal.console import read_line, say
from card_agents.cli.terminal.reasons import read_move
from card_agents.files.user_errors import is_user_error, one_line
from card_agents.records import Record
from card_agents.records.format import PERSON
from card_agents.records.recorder import name_probabilities, rounded_returns
from card_agents.records.replay import describe_outcome
from card_agents.registry import load
from card_envs.engine.single import BatchOfOne
from card_envs.errors import InputError
from card_envs.render import draw

_HELP = """\
Type a move by its name or its number. Cards may be typed as 10h, Th or T♥.
{solitaire}{talk}{hint}\
  board         show the table again
  log           all that you have seen in this game
  quit          leave, as Ctrl-D does"""
_SOLITAIRE_HELP = """\
A card alone plays its only move. -F is a foundation, -C a cell and -E an empty column.
  undo          take back a move
"""
_TALK_HELP = """\
  say TEXT      send a message with your next move
  claim CLASS   claim a class of hand with your next move, as in: claim full house
"""
_HINT_HELP = "  hint [AGENT]  what an agent would play here\n"
_ONLY_ROW = np.zeros(1, np.int64)


class _Move(NamedTuple):
    name: str
    probabilities: dict[str, float] | None
    note: Note


class TerminalGame:
    """Plays the game that `start` describes. The person has `seat`, and agents the others.

    Without `hint`, the name of an agent, there are no hints.
    """

    def __init__(
        self, start: Record, seat: int, opponents: Mapping[int, Agent], hint: str | None
    ) -> None:
        self._start, self._seat, self._opponents, self._hint = start, seat, opponents, hint
        self._batch = BatchOfOne(start.game, illegal="raise", **start.options)
        self._journal, self._undos = self._batch.keep_journal(), 0
        self._note = Note()  # For the person's next move.
        self._shown_at: float | None = None  # When the person was first shown this position.
        self._begin()
        self._told = 0  # Lines of the seat's account that are on the screen.
        # The last hint's agent, which keeps its plan for as long as the person follows it.
        self._adviser: tuple[str, Agent] | None = None
        self._advice: tuple[str, str] | None = None  # Its move and its words for this position.

    def _begin(self) -> None:
        self._step = self._batch.begin(self._start.seed, self._start._reset_options)
        self._returns = np.zeros(self._batch.num_players)
        self._moves: list[_Move] = []

    def record(self) -> Record:
        """The game so far."""
        seats = range(self._batch.num_players)
        return dataclasses.replace(
            self._start,
            agents=[PERSON if s == self._seat else self._opponents[s].name for s in seats],
            returns=rounded_returns(self._returns),
            moves=[move.name for move in self._moves],
            probabilities=[move.probabilities for move in self._moves],
            notes=[move.note.as_dict() or None for move in self._moves],
            hints=self._hint is not None,
            undos=self._undos,
        )

    def run(self, on_move: Callable[[], object] = lambda: None) -> None:
        """Play until the game ends, the person quits or the input does.

        `on_move` is called at the start, and after each move that is made or taken back.
        """
        batch = self._batch
        you = "" if batch.game.solitaire else f" You are player_{self._seat}."
        start = f", {self._start.describe_start()}" if self._start.seed_shown else ""
        say(f"{batch.game.title}{start}.{you} Type help for help.")
        while True:
            on_move()
            while not batch.finished[0] and (player := self._step.player.item()) != self._seat:
                self._play(self._ask(self._opponents[player]))
                on_move()
            self._show()
            if self._shown_at is None:
                self._shown_at = monotonic()
            # A solitaire that is not won can still be taken back.
            if batch.finished[0] and (not batch.game.solitaire or self._step.won.item()):
                return
            if not self._take_turn():
                return

    def _take_turn(self) -> bool:
        """Read lines until one changes the table. False if the person leaves."""
        while (typed := read_line()) is not None:
            word, _, rest = typed.partition(" ")
            word = word.lower()
            try:
                if word in ("quit", "q", "exit"):
                    return False
                if word in ("help", "?"):
                    self._help()
                elif word == "log":
                    say("\n".join(self._journal.lines[0][self._seat]))
                elif word in ("board", ""):
                    return True
                elif word in ("undo", "u"):
                    self._undo()
                    return True
                elif self._batch.finished[0]:
                    raise InputError("the game is over; type undo or quit")
                elif word in ("hint", "h"):
                    say(self._advise(rest.strip()))
                elif word in ("say", "claim") and self._start.game == GAME_WITH_TALK:
                    self._prepare_talk("message" if word == "say" else word, rest)
                else:
                    self._play_own(read_move(typed, self._batch))
                    return True
            except Exception as error:
                if not is_user_error(error):
                    raise
                say(f"Try again: {one_line(error)}")
        return False

    def _help(self) -> None:
        game = self._batch.game
        talk, hint = _TALK_HELP * (game.name == GAME_WITH_TALK), _HINT_HELP * bool(self._hint)
        say(_HELP.format(solitaire=_SOLITAIRE_HELP * game.solitaire, talk=talk, hint=hint))

    def _prepare_talk(self, key: str, typed: str) -> None:
        """With nothing typed, it takes the message or the claim back."""
        self._note = note = Note.of(self._note.as_dict() | {key: typed})
        say(f"With your next move: {'; '.join(note.heard_from(self._seat)) or 'nothing'}")

    def _ask(self, agent: Agent) -> _Move:
        batch, state = self._batch, self._batch.state_of(0)
        actions, probabilities = ask(agent, batch, self._step, _ONLY_ROW, with_probabilities=True)
        names = {action: name for name, action in batch.legal_moves(0).items()}
        named = (
            None if probabilities is None else name_probabilities(batch, state, probabilities[0])
        )
        return _Move(names[int(actions[0])], named, take_notes(batch).get(0, Note()))

    def _advise(self, name: str) -> str:
        if self._hint is None:
            raise InputError("this game is recorded, and has no hints; --hint AGENT allows them")
        name = name or self._hint
        if self._adviser is None or self._adviser[0] != name:
            self._adviser = name, load(name, self._start.game, 0, **self._start.options)
            self._advice = None
        if self._advice is None:
            move, probabilities, _ = self._ask(self._adviser[1])
            best = sorted((probabilities or {}).items(), key=lambda each: -each[1])[:5]
            likeliest = ", ".join(f"{each} {probability:.0%}" for each, probability in best)
            self._advice = move, f"{name} would play {move}" + f" ({likeliest})" * (len(best) > 1)
        self._note = dataclasses.replace(self._note, hinted=True)
        return self._advice[1]

    def _play_own(self, move: str) -> None:
        seconds = round(monotonic() - (self._shown_at or 0), 3)
        self._play(_Move(move, None, dataclasses.replace(self._note, seconds=seconds)))

    def _play(self, move: _Move) -> None:
        if (player := self._step.player.item()) == self._seat:
            if self._advice is None or self._advice[0] != move.name:
                self._adviser = None
            self._advice, self._note, self._shown_at = None, Note(), None
        leave_notes(self._batch, {0: player}, {0: move.note})
        self._step = self._batch.play(self._batch.legal_moves(0)[move.name])
        self._returns += self._step.rewards[0]
        self._moves.append(move)

    def _undo(self) -> None:
        if not self._batch.game.solitaire:
            raise InputError("a move cannot be taken back at a table")
        if not self._moves:
            raise InputError("there is no move to take back")
        *kept, last = self._moves
        say(f"Took back {last.name}.")
        self._adviser = self._shown_at = None
        self._undos += 1
        self._begin()
        for move in kept:
            self._play(move)
        self._note = Note(hinted=last.note.hinted)

    def _show(self) -> None:
        batch = self._batch
        if not batch.game.solitaire:
            seen = self._journal.lines[0][self._seat]
            for line in seen[self._told :]:
                say(f"  {line}")
            self._told = len(seen)
        picture = draw(batch.game, batch.state_of(0), self._seat, "ansi")
        say("\n" + picture)
        if not batch.finished[0]:
            say(_numbered(list(batch.legal_moves(0))))
            return
        may_undo = batch.game.solitaire and not self._step.won.item()
        say(describe_outcome(self._step, self._returns) + " Type undo or quit." * may_undo)


def _numbered(moves: list[str]) -> str:
    """The legal moves in columns, with no line break inside one."""
    width = max(map(len, moves))
    cells = [f"{n:2}) {move:{width}}".replace(" ", "\0") for n, move in enumerate(moves, start=1)]
    lines = textwrap.wrap(
        "  ".join(cells), shutil.get_terminal_size().columns - 1, break_on_hyphens=False
    )
    return "\n".join(line.replace("\0", " ").rstrip() for line in lines)
