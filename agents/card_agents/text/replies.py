"""Reading a model's reply. Where it is in doubt it finds no move, and never guesses one."""

import json
import re
from collections.abc import Iterable
from typing import NamedTuple

from card_agents.agent.notes import LONGEST_MESSAGE, find_claim, plain_line
from card_agents.text.statements import Moves
from card_agents.text.words import plain, words_in

LONGEST_REPLY = 20_000  # Of a longer one, only the end is kept and read.

_THOUGHTS = "think|thinking|thought|reasoning|scratchpad"
_MOVE_KEYS = "move", "action", "answer", "decision", "choice"
_MARKS, _COLON = r"[ \t*_`#\"'>-]{0,12}", r"[*_`\"']{0,4} ?[:=][*_ \t]{0,8}"
_MOVE = (
    r"(?:(?:so|my|the|final|best|chosen|revised|corrected|new) ){0,4}"
    rf"(?:{'|'.join(_MOVE_KEYS)})(?: is)?"
)
_TALK_LINE = re.compile(rf"{_MARKS}(say|claim){_COLON}(.*)", re.I)
_MOVE_LINE = re.compile(rf"{_MARKS}{_MOVE}{_COLON}", re.I)
_LABEL = re.compile(rf"(?:^|[.!;,|]){_MARKS}{_MOVE}{_COLON}|<(?:move|answer)>|\\boxed\{{", re.I)
_NEXT_TALK = re.compile(rf"(?<=[.!;,|\"”])(?={_MARKS}(?:say|claim){_COLON})", re.I)
_NEXT_MOVE = re.compile(rf"(?<=[.!;,|\"”]) (?={_MARKS}move{_COLON})", re.I)
_FENCE = re.compile(r"^ *```\w* *$", re.M)
_SILENCE = {"", "none", "nothing", "null", "n/a", "no message", "-"}


class Reply(NamedTuple):
    move: str | None  # None if it names no legal move, or several.
    message: str = ""
    claim: str | None = None


def read_reply(reply: str, moves: Iterable[str], verbs: Iterable[str] = ()) -> Reply:
    """`verbs` are the first words of the game's moves, legal or not, in capitals."""
    text = re.split(rf"</(?:{_THOUGHTS})>", reply[-LONGEST_REPLY:], flags=re.I)[-1]
    if re.search(rf"<(?:{_THOUGHTS})>", text, re.I):  # It was cut off in its thoughts.
        return Reply(None)
    lines = _lines_of_json(text) or _lines_of(text)
    talk = [_TALK_LINE.match(line) for line in lines]
    own_words = ["" if said else line for line, said in zip(lines, talk, strict=True)]
    move, start, stop = _move_in(own_words, Moves(moves, verbs))
    if move is None:
        return Reply(None)
    # Only the talk beside the move is meant for the table. Any other is part of the reasoning.
    while start and talk[start - 1]:
        start -= 1
    while stop < len(talk) and talk[stop]:
        stop += 1
    said = {each[1].lower(): _unquoted(each[2]) for each in talk[start:stop] if each}
    message = plain_line(said.get("say", ""))[:LONGEST_MESSAGE]
    return Reply(move, message, find_claim(said.get("claim", "")))


def _lines_of_json(text: str) -> list[str]:
    """If the reply ends with an object that has a move: its keys as labelled lines."""
    start, stop = text.rfind("{"), text.rfind("}") + 1
    try:
        fields = {key.lower(): value for key, value in json.loads(text[start:stop]).items()}
    except (ValueError, RecursionError):
        return []
    moves = [fields[key] for key in _MOVE_KEYS if key in fields]
    said = {"say": fields.get("say") or fields.get("message"), "claim": fields.get("claim")}
    talk = [f'{key}: "{plain_line(each)}"' for key, each in said.items() if isinstance(each, str)]
    return [f"move: {moves[0]}", *talk] if moves else []


def _lines_of(text: str) -> list[str]:
    """Those with words. A line of several labels is cut in front of each."""
    lines = [line for line in _FENCE.sub("", text).splitlines() if words_in(line)]
    has_move_line, pieces = any(map(_MOVE_LINE.match, lines)), list[str]()
    for line in lines:
        if _TALK_LINE.match(line) and not has_move_line:
            line = _NEXT_MOVE.sub("\n", line)
        is_labelled = _TALK_LINE.match(line) or _MOVE_LINE.match(line)
        pieces += (_NEXT_TALK.sub("\n", line) if is_labelled else line).splitlines()
    return [piece for piece in pieces if words_in(piece)]


def _unquoted(said: str) -> str:
    said = said.strip(" \t*_`,|")
    if said[:1] + said[-1:] in ('""', "“”"):
        said = said[1:-1]
    return "" if said.lower().strip("().") in _SILENCE else said


def _move_in(lines: list[str], moves: Moves) -> tuple[str | None, int, int]:
    """The move, with the first line that holds it and the line after the last."""
    plains = [*map(plain, lines)]
    found = [(at, each) for at, line in enumerate(plains) for each in moves.stated_in(line)]
    for start in reversed(range(len(lines))):
        if not (labels := [*_LABEL.finditer(lines[start])]):
            continue
        value, stop = plain(lines[start][labels[-1].end() :]), start + 1
        if not words_in(value) and stop < len(lines):
            value, stop = plains[stop], stop + 1
        stated = {each.move for each in moves.stated_in(value)}
        if stated or moves.names_another(value, None):  # Else it labels a thought, and no move.
            # The last label decides, unless the model goes on to choose something else.
            later = (each for at, each in found if at == stop or (at > stop and each.is_own))
            stated |= {each.move for each in later if each.move and each.is_firm}
            return stated.pop() if len(stated) == 1 else None, start, stop

    last = max((at for at, line in enumerate(lines) if line), default=0)
    # A bare move in the last line is a choice too, unless it ends a list of moves.
    is_final = not any(at == last - 1 or (at == last and each.is_own) for at, each in found)
    own = [(at, each) for at, each in found if each.is_own or (at == last and is_final)]
    chosen = own or found
    if len({each.move for _, each in chosen}) != 1:
        return None, 0, 0
    at, move = chosen[-1][0], chosen[-1][1].move
    is_firm = any(each.is_firm for _, each in chosen)
    is_weighed = not is_firm and moves.names_another(" ".join(plains[at:]), move)
    return None if is_weighed else move, at, at + 1
