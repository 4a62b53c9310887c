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


class SavedReplies:
    """A saved reply is used once, for the same prompt of an agent with the same name.

    A prompt that comes twice is two decisions, and so has two replies. With a `command`, only the
    replies of that command's unfinished run are used: the model may have changed since another.

    Attributes:
        resumes: Whether that command was started before, and has not finished.
    """

    def __init__(self, path: Path, command: str | None = None) -> None:
        if path.is_dir():
            raise InputError(f"replies need a file, and {path} is a folder")
        require_writable(path.parent)  # Before a reply is paid for.
        self.path, self._command, self.resumes = path, command, False
        self._waiting: dict[tuple[str, str], deque[str]] = defaultdict(deque)
        if path.exists():
            with naming(path), path.open("rb") as file:
                for number, line in enumerate(file, start=1):
                    self._read(line, f"{path}, line {number}")
        if count := sum(map(len, self._waiting.values())):
            print(f"Going on from {count:,} replies in {path}.", file=sys.stderr)

    def _read(self, line: bytes, where: str) -> None:
        try:
            saved = json.loads(decode(line, where).strip() or "null")
        except json.JSONDecodeError:
            if line.startswith(_START) or _START.startswith(line.rstrip()):
                return  # It was cut off while it was written, and is asked for again.
            saved = line
        if saved is None:
            return
        texts = (
            [saved.get(key) for key in ("agent", "prompt", "reply")]
            if isinstance(saved, dict)
            else []
        )
        if not texts or not ("event" in saved or all(isinstance(each, str) for each in texts)):
            raise InputError(f"{where} is no saved reply: move that file away")
        REPLIES.check(saved.get(REPLIES.key, 1), self.path)
        if saved.get("command") != self._command:
            return
        if "event" not in saved:
            self._waiting[saved["agent"], saved["prompt"]].append(saved["reply"])
            return
        self.resumes = saved["event"] == "started"
        if not self.resumes:
            self._waiting.clear()

    def take(self, agent: str, prompt: str) -> str | None:
        waiting = self._waiting.get((agent, prompt))
        return waiting.popleft() if waiting else None

    def add(self, agent: str, prompts: Sequence[str], replies: Sequence[str]) -> None:
        pairs = zip(prompts, replies, strict=True)
        self._append([{"agent": agent, "prompt": each, "reply": reply} for each, reply in pairs])

    def mark(self, event: str) -> None:
        """Note that the command has `started` or `finished`."""
        self._append([{"event": event}])

    def _append(self, rows: list[dict[str, Any]]) -> None:
        label = REPLIES.label | {"command": self._command}
        lines = "".join(json.dumps(label | row) + "\n" for row in rows).encode()
        with naming(self.path):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("a+b") as file:
                file.seek(max(file.seek(0, os.SEEK_END) - 1, 0))
                was_cut_off = file.read() not in (b"", b"\n")
                file.write(b"\n" * was_cut_off + lines)
