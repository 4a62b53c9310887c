"""What a seat sees now, as plain lines. It is painted from the scene, which holds nothing more."""

from collections import Counter

from card_envs.cards import SUITS
from card_envs.scene import Card, Pile, Plate, Scene, Spread, counted

KEY = (
    "A card is its rank and then its suit: TD is the ten of diamonds, and AS the ace of spades. "
    "A pile is listed from the bottom to the top. ?? is a card that you cannot see, and a card in "
    "brackets is face down, but known to you."
)


def describe_scene(scene: Scene) -> list[str]:
    lines, numbers = [", ".join(scene.notes)], Counter[str]()
    for row in scene.rows:
        indent = ""
        for thing in row:
            if isinstance(thing, Plate) and not thing.name.startswith("player_"):
                lines.append(f"{thing.name}, {thing.detail}")
            elif isinstance(thing, Plate):
                lines.append(f"{thing.name}: {thing.detail.replace(' · ', ', ')}")
                indent = "  "
            elif thing.cards or not indent:
                name = thing.label or ("hand" if indent else _name_by_look(thing, numbers))
                lines.append(f"{indent}{name}: {_cards(thing)}")
    return lines


def _name_by_look(pile: Pile, numbers: Counter[str]) -> str:
    if pile.place and pile.place in SUITS:
        return f"{'foundation' if pile.spread is Spread.SQUARED else 'row'} {pile.place}"
    kind = {Spread.DOWN: "column", Spread.SQUARED: "pile"}.get(pile.spread, "fan")
    numbers[kind] += 1
    return f"{kind} {numbers[kind]}"


def _cards(pile: Pile) -> str:
    if not pile.cards:
        return "empty"
    if not any(card.name for card in pile.cards):
        return counted(len(pile.cards), "hidden card")
    showing = pile.cards[-1:] if pile.spread is Spread.SQUARED else pile.cards
    return " ".join(map(_card, showing))


def _card(card: Card) -> str:
    if card.name is None:
        return "??"
    return f"[{card.name}]" if card.face_down else card.name
