"""Reading a model's reply. Where it is in doubt it finds no move, and never guesses one.

A *statement* is a clause that holds a move and otherwise only small words, as "so I will fold"
does. "I will not fold", "they may fold" and "let me check my cards" are none.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from card_agents.agent.notes import LONGEST_MESSAGE, find_claim, plain_line
from card_envs.cards import NAMES, RANKS

LONGEST_REPLY = 20_000  # Of a longer one, only the end is kept and read.
Words = tuple[str, ...]

_MARKS = r"[ \t*_`#\"'{\[-]{0,12}"  # Markdown and JSON around a label.
_COLON = r"[*_`\"']{0,4} ?[:=][*_ \t]{0,8}"
_TALK = re.compile(
    rf"(?:^|(?<=[.!;|])|(?<=[\",],)|(?<=\",)){_MARKS}(say|message|claim){_COLON}"
    rf"(\"(?:[^\"\\\n]|\\.)*\"|“[^”\n]*”|.*?(?= ?\b(?:say|claim|move){_COLON}|$))",
    re.I | re.M,
)
_LABEL = re.compile(
    rf"(?:^|[.!;,|]){_MARKS}(?:(?:so|my|the|final|best|chosen) ){{0,4}}"
    rf"(?:move|answer|action|decision|choice)(?: is)?{_COLON}|<(?:move|answer)>|\\boxed\{{",
    re.I | re.M,
)
_SILENCE = {"", "none", "nothing", "null", "n/a", "no message", "-"}

_RANK_NAMES = "ACE TWO THREE FOUR FIVE SIX SEVEN EIGHT NINE TEN JACK QUEEN KING".split()  # noqa: SIM905
_SAME_AS = {
    **dict(zip(_RANK_NAMES, RANKS, strict=True)),
    **{f"{name}{'E' * (name == 'SIX')}S": r for name, r in zip(_RANK_NAMES, RANKS, strict=True)},
    **{"10": "T", "FOUNDATION": "F", "FOUNDATIONS": "F", "CELL": "C", "EMPTY": "E"},
}
_SUIT_LETTERS = str.maketrans("♣♦♥♠♧♢♡♤", "CDHS" * 2)
_RANK = rf"10|[{RANKS}]"
_SPELLED_CARD = re.compile(
    rf"\b({_RANK}|{'|'.join(_RANK_NAMES)})(?: OF (C)LUBS| OF (D)IAMONDS| OF (H)EARTS| OF (S)PADES"
    r"| ?([♣♦♥♠♧♢♡♤])|([CDHS])\b)"
)
_SUIT_FIRST = re.compile(rf"(?<!\w)([♣♦♥♠♧♢♡♤])({_RANK})\b")
_CARD = rf"\b[{RANKS}][CDHS]\b"
_BETWEEN_CARDS = re.compile(rf"({_CARD})(?:[ ,>→–—−&-]|AND |THE ){{1,8}}(?={_CARD}|[FCE]\b)")
_CONJUNCTION_AS = re.compile(r"\b[Aa]s (?=(it|the|this|that|I|my|they|there|we|an?)\b)")
_SENTENCE = re.compile(r"[^.!?;\n]+\??")
_CLAUSE_END = re.compile(r"[,:()–—]| - |\b(?:BUT|BECAUSE|SINCE|AND|WITH|GIVEN|WHICH)\b")
_CONDITION = {"IF", "UNLESS", "WHEN", "WHETHER", "SUPPOSE", "OTHERWISE"}
_DOUBT = {"NOT", "NO", "NEVER", "DONT", "WONT", "CANT", "CANNOT", "OR", "COULD", "MIGHT", "MAYBE"}
_SUPPOSING = {"THINK", "THINKS", "EXPECT", "EXPECTS", "BELIEVE", "KNOW", "THAT", "THEY", "SHOULD"}
_OWN_CHOICE = {"I", "ILL", "ID", "IM", "LETS", "MY", "BEST", "THEREFORE"}
_SMALL_WORDS = _OWN_CHOICE | set(
    """SO THUS THEN OK OKAY SURE NOW HERE JUST WILL WOULD SHOULD SHALL AM IS BE GOING GO TO THINK
    CHOOSE CHOSE PICK SELECT DECIDE PLAY MOVE PUT PLACE ANSWER ACTION CHOICE OPTION DECISION FINAL
    THE THIS AN ON ONTO IN INTO FROM FOR ITS HAND CARD CHIP CHIPS ANTES STAND STOCK WASTE COLUMN
    FREE PLAYER ANY RANK TEXT""".split()  # noqa: SIM905
)


class Reply(NamedTuple):
    move: str | None  # None if it names no legal move, or several.
    message: str = ""
    claim: str | None = None


class _Statement(NamedTuple):
    move: str | None  # None for one that is not legal.
    is_own: bool  # It has a word such as "I" or "best".
    line: int


def read_reply(reply: str, moves: Iterable[str], verbs: Iterable[str] = ()) -> Reply:
    """`verbs` are the first words of the game's moves, legal or not, in capitals."""
    text = reply[-LONGEST_REPLY:].rpartition("</think>")[2]
    if "<think>" in text:  # It was cut off in its thoughts.
        return Reply(None)
    talk = {label.lower(): _unquoted(said) for label, said in _TALK.findall(text)}
    message = plain_line(talk.get("say") or talk.get("message", ""))[:LONGEST_MESSAGE]
    move = _Reader(moves, verbs).move_in(_TALK.sub("\n", text))
    return Reply(move, message, find_claim(talk.get("claim", "")))


def _unquoted(said: str) -> str:
    said = said.strip(" \t\r*_`,|}")
    if said[:1] + said[-1:] in ('""', "“”"):
        said = said[1:-1].replace('\\"', '"')
    return "" if said.lower().strip("().") in _SILENCE else said


def _plain(text: str) -> str:
    """In capitals, with no Markdown, and with each card under its own name."""
    text = _CONJUNCTION_AS.sub(", ", unicodedata.normalize("NFKC", text)).upper()
    text = re.sub("['’\ufe0e\ufe0f]", "", text).replace("GO WITH", "GO")
    text = re.sub(r"</?\w+>|[ \t*_`#\"“”{}\[\]$\\|]+", " ", text)
    text = _SPELLED_CARD.sub(_card_name, _SUIT_FIRST.sub(r"\2\1", re.sub(" +", " ", text)))
    return _BETWEEN_CARDS.sub(r"\1 ", text)


def _card_name(card: re.Match[str]) -> str:
    rank, suit = filter(None, card.groups())
    return _SAME_AS.get(rank, rank) + suit.translate(_SUIT_LETTERS)


def _words(clause: str) -> list[str]:
    return re.findall(r"[^\W_]+", clause)


def _from_the_speaker_on(words: list[str]) -> list[str]:
    """In "two wild cards I will stay", the words from "I" on. Nothing for "they think I fold"."""
    starts = [place for place, word in enumerate(words) if word in ("I", "ILL")]
    if not starts or (_DOUBT | _SUPPOSING).intersection(words[: starts[-1]]):
        return []
    return words[starts[-1] :]


def _key(words: Iterable[str]) -> Words:
    """Cards after a verb may come in any order."""
    verb, *rest = [*words] or [""]
    is_set = verb not in NAMES and all(word in NAMES for word in rest)
    return verb, *(sorted(rest) if is_set else rest)


class _Reader:
    def __init__(self, moves: Iterable[str], verbs: Iterable[str]) -> None:
        self._moves = {_key(_words(_plain(move))): move for move in moves}
        own_words = {word for words in self._moves for word in words}
        self._small = _SMALL_WORDS - own_words
        self._verbs = {*verbs, *NAMES, *(words[0] for words in self._moves)}

    def move_in(self, text: str) -> str | None:
        if labels := list(_LABEL.finditer(text)):
            # The last label decides, whatever the reasoning before it has weighed.
            lines = filter(_words, _plain(text[labels[-1].end() :]).splitlines())
            return self._only(list(self._statements([next(lines, "")])))
        lines_with_words = list(filter(_words, _plain(text).splitlines()))
        found, last_line = list(self._statements(lines_with_words)), len(lines_with_words) - 1
        if own := [each for each in found if each.is_own or each.line == last_line]:
            is_list = not own[-1].is_own and any(each.line == last_line - 1 for each in found)
            if not is_list:
                return own[-1].move if own[-1].is_own else self._only(found, last_line)
        return self._only(found)

    @staticmethod
    def _only(found: list[_Statement], line: int | None = None) -> str | None:
        moves = {each.move for each in found if line in (None, each.line)}
        return moves.pop() if len(moves) == 1 else None

    def _statements(self, lines: list[str]) -> Iterator[_Statement]:
        for number, line in enumerate(lines):
            for sentence in _SENTENCE.findall(line):
                if sentence.endswith("?"):
                    continue
                is_in_doubt = False
                for words in map(_words, _CLAUSE_END.split(sentence)):
                    if _CONDITION.intersection(words):
                        break
                    is_own = bool(_OWN_CHOICE.intersection(words))
                    key = self._stated(words) or self._stated(_from_the_speaker_on(words))
                    if key and (is_own or not is_in_doubt):
                        yield _Statement(self._moves.get(key), is_own, number)
                    is_in_doubt |= bool(_DOUBT.intersection(words))

    def _stated(self, words: list[str]) -> Words | None:
        """The move that a clause states, if it has the form of one."""
        left = [_SAME_AS.get(word, word) for word in words if word not in self._small]
        if not left or left[0] not in self._verbs:
            return None
        verb, *rest = left
        # With no article, as in "a king"; with a rank for "7s"; with no amount, as in "bet 4".
        bare = [word for word in rest[:-1] if word != "A"] + rest[-1:]
        ranks = [word[0] if word in NAMES and word[1] == "S" else word for word in bare]
        plain = [word for word in rest if not (word.isdigit() or word in ("A", "BET"))]
        for reading in (rest, bare, ranks, plain):
            if (key := _key([verb, *reading])) in self._moves:
                return key
        is_move = all(word in NAMES or len(word) == 1 for word in plain)
        # Cards alone may be a hand that is being described.
        is_hand = verb in NAMES and not _OWN_CHOICE.intersection(words).difference({"MY"})
        return _key(left) if is_move and not is_hand else None
