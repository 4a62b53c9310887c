"""A file of prompts and replies, from which a run that was cut off goes on."""

import json
import os
import sys
from collections import defaultdict, deque
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from card_agents.files.formats import REPLIES
from card_agents.files.reading import decode
from card_agents.files.writing import naming, require_writable
from card_envs.errors import InputError

_START = json.dumps(REPLIES.label)[:-1].encode()  # Of each line that we write.


def replies_beside(games: Path) -> Path:
    """Where the replies go that belong to a file of saved games, or to a log."""
    games = games.resolve()
    return games.with_name(f"{games.name.removesuffix('.jsonl')}.replies.jsonl")


class SavedReplies:
    """A saved reply is used once, for the same prompt of an agent with the same name.

    A prompt that comes twice is two decisions, and so has two replies. The replies of a run that
    has finished are not used again, since the model behind a name may have changed since.
    """

    def __init__(self, path: Path) -> None:
        self.path, self._is_in_use = path, False
        self._waiting: dict[tuple[str, str], deque[str]] = defaultdict(deque)
        if path.exists():
            with naming(path), path.open("rb") as file:
                for number, line in enumerate(file, start=1):
                    self._read(line, f"{path}, line {number}")
        self.resumes = sum(map(len, self._waiting.values()))

    def _read(self, line: bytes, where: str) -> None:
        try:
            saved = json.loads(decode(line, where).strip() or "{}")
            if saved and not saved.get("finished"):
                texts = saved["agent"], saved["prompt"], saved["reply"] + ""
                self._waiting[texts[:2]].append(texts[2])
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            is_ours = line.startswith(_START) or _START.startswith(line.rstrip())
            if is_ours and isinstance(error, json.JSONDecodeError):
                return  # It was cut off while it was written, and is asked for again.
            raise InputError(f"{where} is no saved reply: move that file away") from error
        REPLIES.check(saved.get(REPLIES.key, 1), self.path)
        if saved.get("finished"):
            self._waiting.clear()

    def take(self, agent: str, prompt: str) -> str | None:
        if not self._is_in_use:
            require_writable(self.path.parent)  # Before a reply is paid for.
            self._is_in_use = True
            if self.resumes:
                print(f"Going on from {self.resumes:,} replies in {self.path}.", file=sys.stderr)
        waiting = self._waiting.get((agent, prompt))
        return waiting.popleft() if waiting else None

    def add(self, agent: str, prompts: Sequence[str], replies: Sequence[str]) -> None:
        pairs = zip(prompts, replies, strict=True)
        self._append([{"agent": agent, "prompt": each, "reply": reply} for each, reply in pairs])

    def finish(self) -> None:
        """Mark the end of a run, if it has asked for any reply."""
        if self._is_in_use:
            self._append([{"finished": True}])

    def _append(self, rows: list[dict[str, Any]]) -> None:
        lines = "".join(json.dumps(REPLIES.label | row) + "\n" for row in rows).encode()
        with naming(self.path):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("a+b") as file:
                file.seek(max(file.seek(0, os.SEEK_END) - 1, 0))
                was_cut_off = file.read() not in (b"", b"\n")
                file.write(b"\n" * was_cut_off + lines)
