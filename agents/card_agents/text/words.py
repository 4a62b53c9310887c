"""A model's English as plain words in capitals, with each card under its own name."""

import re
import unicodedata

from card_envs.cards import RANKS

CARD = rf"\b[{RANKS}][CDHS]\b"
_RANK_NAMES = "ACE TWO THREE FOUR FIVE SIX SEVEN EIGHT NINE TEN JACK QUEEN KING".split()  # noqa: SIM905
SAME_AS = {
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
_AFTER_A_CARD = re.compile(rf"({CARD}) ?\([^()]{{0,60}}\)")  # As in "the two of clubs (2C)".
_BETWEEN_CARDS = re.compile(
    rf"({CARD})(?:[ ,;>→–—−&-]|AND |THE |MY |ALSO ){{1,8}}(?={CARD}|[FCE]\b)"
)
_CONJUNCTION_AS = re.compile(r"\b[Aa]s (?=(it|the|this|that|I|my|they|there|we|an?)\b)")
_MARKUP = re.compile(r"<[/|]?\w+\|?>|[ \t*_`#\"“”{}\[\]$\\|]+")
_PHRASES = re.compile(r"\b(GO WITH|HAVE DECIDED|HAVE CHOSEN|WOULD LIKE|PLAYER \dS)\b")


def plain(text: str) -> str:
    text = _CONJUNCTION_AS.sub(", ", unicodedata.normalize("NFKC", text)).upper()
    text = re.sub(" +", " ", _MARKUP.sub(" ", re.sub("['’\ufe0e\ufe0f]", "", text)))
    text = _SPELLED_CARD.sub(_card_name, _SUIT_FIRST.sub(r"\2\1", _PHRASES.sub("", text)))
    return _BETWEEN_CARDS.sub(r"\1 ", _AFTER_A_CARD.sub(r"\1", text))


def _card_name(card: re.Match[str]) -> str:
    rank, suit = filter(None, card.groups())
    return SAME_AS.get(rank, rank) + suit.translate(_SUIT_LETTERS)


def words_in(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text)
