"""Stand-ins for a language model."""

import zlib


def moves_in(prompt):
    return prompt.rpartition("Legal moves: ")[2].split(", ")


def any_move(prompt):
    """The same one for the same prompt."""
    moves = moves_in(prompt)
    return f"Let me think.\n**Move:** {moves[zlib.crc32(prompt.encode()) % len(moves)].lower()}"


class Model:
    """It keeps its batches, and may fail after some of them."""

    def __init__(self, reply=any_move, fails_after=None):
        self.batches, self._reply, self._fails_after = [], reply, fails_after

    def __call__(self, prompts):
        if len(self.batches) == self._fails_after:
            raise KeyboardInterrupt
        self.batches.append(prompts)
        return [self._reply(prompt) for prompt in prompts]

    @property
    def prompts(self):
        return [prompt for batch in self.batches for prompt in batch]
