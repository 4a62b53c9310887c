"""Finding where a line of English states a move.

A *statement* is a clause that holds a move and otherwise only small words, as "so I will fold"
does. "I will not fold", "they may fold" and "let me check my cards" are none.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from card_agents.text.words import CARD, SAME_AS, plain, words_in
from card_envs.cards import NAMES

Words = tuple[str, ...]


def _set_of(words: str) -> frozenset[str]:
    return frozenset(words.split())


_SENTENCE = re.compile(r"[^.!?;]+\??")
_PURPOSE = "AVOID|KEEP|IMPROVE|TRY|SEE|SAVE|BUILD|GET|MAKE|WIN|FREE|OPEN|UNCOVER|REVEAL|PROTECT"
_CLAUSE_END = re.compile(
    rf"[,:()–—]| - |\b(?:BUT|BECAUSE|SINCE|AND|WITH|GIVEN|WHICH|KEEPING|HOPING|TO (?={_PURPOSE}))\b"
)
_DISCARDS = re.compile(rf"\bDISCARD(.*?)(?=[.!?]|\b(?:KEEP|HOLD|HOP|BECAUSE|SINCE|{_PURPOSE})|$)")
_CONDITION = _set_of("IF UNLESS WHEN WHETHER SUPPOSE OTHERWISE EITHER")
_DOUBT = _set_of("NOT NO NEVER DONT WONT CANT CANNOT OR COULD MIGHT MAYBE")
_SUPPOSING = _set_of("THINK THINKS EXPECT EXPECTS BELIEVE KNOW THAT THEY SHOULD")
_OWN_CHOICE = _set_of("I ILL ID IM IVE LETS MY BEST THEREFORE")
_SMALL_WORDS = _OWN_CHOICE | _set_of(
    """SO THUS THEN OK OKAY SURE NOW HERE JUST ACTUALLY WILL WOULD SHOULD SHALL AM IS BE GOING GO TO
    THINK WANT LIKE CHOOSE CHOSE PICK SELECT DECIDE DECIDED PLAY MOVE PUT PLACE ANSWER ACTION CHOICE
    OPTION DECISION FINAL THE THIS AN YOUR THEIR ON ONTO IN INTO FROM FOR BY ITS HAND GAME CARD
    CARDS CHIP CHIPS ANTES STAND STANDING STOCK WASTE COLUMN FREE PLAYER ANY RANK TEXT
    CORRECT RIGHT OPT RECOMMEND TAKE WE YOU IT"""
)


class Statement(NamedTuple):
    move: str | None  # None for one that is not legal.
    is_own: bool  # It has a word such as "I" or "best".
    is_firm: bool  # "I would fold" and "to fold" are not.


def _key(words: Iterable[str]) -> Words:
    """Cards after a verb may come in any order."""
    verb, *rest = [*words] or [""]
    is_set = verb not in NAMES and all(word in NAMES for word in rest)
    return verb, *(sorted(rest) if is_set else rest)


def _from_the_speaker_on(words: list[str]) -> list[str]:
    """In "two wild cards I will stay", the words from "I" on. Nothing for "they think I fold"."""
    starts = [place for place, word in enumerate(words) if word in ("I", "ILL")]
    if not starts or (_DOUBT | _SUPPOSING).intersection(words[: starts[-1]]):
        return []
    return words[starts[-1] :]


class Moves:
    """The legal moves of one decision. `verbs` are the first words of the game's other moves."""

    def __init__(self, moves: Iterable[str], verbs: Iterable[str]) -> None:
        self._by_words = {_key(words_in(plain(move))): move for move in moves}
        self._small = _SMALL_WORDS.difference(*self._by_words)
        self._verbs = {*verbs, *NAMES, *(words[0] for words in self._by_words)}
        self._of_gerund = {
            f"{stem}ING": verb
            for verb in self._verbs.difference(NAMES)
            for stem in (verb.removesuffix("E"), verb + verb[-1])
        }

    def names_another(self, text: str, move: str | None) -> bool:
        """Whether a plain text has the first word of a legal move that is not like this one."""
        first_words = {words[0] for words in self._by_words} - {*words_in(plain(move or ""))}
        return any(self._of_gerund.get(word, word) in first_words for word in words_in(text))

    def stated_in(self, line: str) -> Iterator[Statement]:
        """For a plain line."""
        # A part of a discard is legal too, so no card that its sentence throws may be missing.
        thrown = {frozenset(re.findall(CARD, cards)) for cards in _DISCARDS.findall(line)}
        for sentence in _SENTENCE.findall(line):
            is_in_doubt = False
            for words in map(words_in, _CLAUSE_END.split(sentence)):
                if sentence.endswith("?") or _CONDITION.intersection(words):
                    break
                is_own = bool(_OWN_CHOICE.intersection(words))
                key = self._stated(words) or self._stated(_from_the_speaker_on(words))
                if key and (is_own or not is_in_doubt):
                    is_whole = key[0] != "DISCARD" or frozenset(key[1:]) in thrown
                    move = self._by_words.get(key) if is_whole else None
                    yield Statement(
                        move, is_own, words[0] != "TO" and not {"WOULD", "ID"} & {*words}
                    )
                is_in_doubt |= bool(_DOUBT.intersection(words))

    def _stated(self, words: list[str]) -> Words | None:
        """The move that a clause states, if it has the form of one."""
        is_speaker = bool(_OWN_CHOICE.intersection(words) - {"MY"})
        if (
            is_speaker or len(words) == 1
        ):  # "I am folding" is a choice, and "folding is an option" is none.
            words = [self._of_gerund.get(word, word) for word in words]
        left = [SAME_AS.get(word, word) for word in _seat_first(words) if word not in self._small]
        if not left or left[0] not in self._verbs:
            return None
        verb, *rest = left
        # With no article, as in "a king"; with a rank for "7s"; with no amount, as in "bet 4".
        bare = [word for word in rest[:-1] if word != "A"] + rest[-1:]
        ranks = [word[0] if word in NAMES and word[1] == "S" else word for word in bare]
        short = [word for word in rest if not (word.isdigit() or word in ("A", "BET"))]
        for reading in (rest, bare, ranks, short, [] if left == ["CALL", "RAISE"] else rest):
            if (key := _key([verb, *reading])) in self._by_words:
                return key
        is_move = all(word in NAMES or len(word) == 1 for word in short)
        # Cards alone may be a hand that is being described.
        return _key(left) if is_move and (is_speaker or verb not in NAMES) else None


def _seat_first(words: list[str]) -> list[str]:
    """In "ask for 3s from player 2", the seat comes after the rank."""
    if "ASK" not in words or "PLAYER" not in words[words.index("ASK") : -1]:
        return words
    start = words.index("ASK") + 1
    seat = words.index("PLAYER", start) + 1
    return [*words[:start], words[seat], *words[start:seat], *words[seat + 1 :]]
