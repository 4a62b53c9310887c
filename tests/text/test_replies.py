"""Replies as models write them."""

import pytest

from card_agents.text.replies import LONGEST_REPLY, Reply, read_reply
from card_envs.games import GAMES

COIN = "fifty_two", ["fold", "stay"]
OPEN = "fifty_two", ["check", "bet"]
FACING = "fifty_two", ["fold", "call", "raise"]
DRAW = "fifty_two", ["pat", "discard 2C", "discard AS", "discard 2C AS", "discard 2C TH AS"]
WILD = "fifty_two", ["wild A", "wild T", "wild K"]
FISH = "go_fish", ["ask 1 A", "ask 1 7", "ask 2 7", "ask 2 K", "ask 2 T", "ask 1 2"]
FAN = "fan_tan", ["7H", "AS", "TD", "pass"]
CELLS = "freecell", ["7H-8S", "7H-C", "7H-E", "AS-F", "TD-JC"]
STOCK = "klondike", ["draw", "KH-E"]


def read(choice, text):
    game, moves = choice
    return read_reply(text, moves, GAMES[game].notation.REFUSALS)


CLEAR = [
    (COIN, " Stay.\n", "stay"),
    (COIN, "**FOLD**", "fold"),
    (COIN, "```\nstay\n```", "stay"),
    (COIN, "If I fold, I lose my ante. Others may fold too.\n\n**Move:** `stay`", "stay"),
    (COIN, "Move: fold\nOn second thought, my hand is good.\nFinal answer: STAY", "stay"),
    (COIN, "### Decision:\n\n*Stay* in the hand", "stay"),
    (COIN, "I could fold, but with two wild cards I will stay.", "stay"),
    (COIN, "I will not fold. I choose to stay!", "stay"),
    (COIN, "Fold.\n\nIf I stay, I will lose. Nobody should stay with that.", "fold"),
    (COIN, "Options:\n- fold\n- stay\n\nI’ll go with **stay**.", "stay"),
    (COIN, "**Fold**: it is safe.\n**Stay**: it is risky.\nWeighing both...\n\nStay", "stay"),
    (COIN, "<think>Move: fold? Hmm.</think>\nstay", "stay"),
    (COIN, '```json\n{"reason": "they fold often", "move": "stay"}\n```', "stay"),
    (COIN, "So the answer is $\\boxed{\\text{stay}}$", "stay"),
    (COIN, "<move>fold</move>", "fold"),
    (COIN, "My hand is 2C, 3D, 7H, 8S and JC. That is weak, so fold.", "fold"),
    (OPEN, "Let me check my cards. They are good. I bet 4 chips.", "bet"),
    (OPEN, "I check. If they bet, I'll fold.", "check"),
    (OPEN, "Move: check — a bet would be too risky", "check"),
    (OPEN, "I will check as my hand is weak", "check"),
    (FACING, "Action: call the bet", "call"),
    (FACING, "My move: raise to 8 (they will not call)", "raise"),
    (DRAW, "I stand pat.", "pat"),
    (DRAW, "discard as", "discard AS"),
    (DRAW, "Move: Discard A♠️, 10♥ and 2♣", "discard 2C TH AS"),
    (DRAW, "I'll discard the two of clubs and the Ace of Spades.", "discard 2C AS"),
    (DRAW, "**Move: discard** **2c**", "discard 2C"),
    (WILD, "wild 10", "wild T"),
    (WILD, "Move: wild a", "wild A"),
    (FISH, "Ask player_2 for kings", "ask 2 K"),
    (FISH, "I ask Player 1 for a 7.", "ask 1 7"),
    (FISH, "Move: ask 2 for 7s", "ask 2 7"),
    (FISH, "ask 1 a", "ask 1 A"),
    (FISH, "ask 2 10", "ask 2 T"),
    (FAN, "I hold 7H and AS.\nI play the 10♦.", "TD"),
    (FAN, "♥7", "7H"),
    (FAN, "as", "AS"),
    (CELLS, "Move: 7♥ → 8♠", "7H-8S"),
    (CELLS, "7h - c", "7H-C"),
    (CELLS, "Move the A♠ to the foundation.", "AS-F"),
    (CELLS, "I will put 7H into a free cell", "7H-C"),
    (CELLS, "Answer: 10d->jc", "TD-JC"),
    (STOCK, "Draw a card from the stock.", "draw"),
    (STOCK, "Move KH to the empty column", "KH-E"),
    (STOCK, "Move: draw 3 cards", "draw"),
    (COIN, "To stay with this hand would be foolish. I'm folding.", "fold"),
    (COIN, "I'd like to stay.", "stay"),
    (COIN, "I have decided to stay in the game<|im_end|>", "stay"),
    (COIN, "I fold to avoid a loss.", "fold"),
    (COIN, "Move:\n```text\nstay\n```", "stay"),
    (COIN, "Answer: Let's think step by step.\nMy hand is weak.\nI fold.", "fold"),
    (COIN, "Move: stay\nThen I will discard 2C.", "stay"),
    (OPEN, "Action: I weigh my cards.\n\n> Move: check", "check"),
    (OPEN, "Move: bet\nWait, that's wrong.\n**Revised move:** check", "check"),
    (FACING, "I'll call your raise.", "call"),
    (FACING, "After some thought, the correct play is to call.", "call"),
    (FACING, "Calling.", "call"),
    (FACING, "I call.\nYou should fold!", "call"),
    (FACING, "Move: call\nI would fold with a worse hand.", "call"),
    (FACING, "I'll call player_1's bet", "call"),
    (DRAW, "I will discard the 2 of Clubs (2C) and the Ace of Spades (AS).", "discard 2C AS"),
    (DRAW, "Discard 2C (low) and also my AS (alone)", "discard 2C AS"),
    (DRAW, "Move: discard 2C; AS", "discard 2C AS"),
    (DRAW, "I discard 2C, keeping AS and TH.", "discard 2C"),
    (FISH, "I ask for 2s from player 1", "ask 1 2"),
]
UNCLEAR = [
    (COIN, ""),
    (COIN, "I am only a language model."),
    (COIN, "fold or stay"),
    (COIN, "Legal moves: fold, stay"),
    (COIN, "- fold\n- stay"),
    (COIN, "Move: fold, stay"),
    (COIN, "I will not fold."),
    (COIN, "Don't stay"),
    (COIN, "Should I stay?"),
    (COIN, "They will probably fold"),
    (COIN, "They expect I will fold"),
    (COIN, "I don't think I should stay"),
    (COIN, "If I stay, the pot doubles and"),
    (COIN, "<think>I will stay"),
    (COIN, "I should stay.\nMove: raise"),
    (COIN, "Stay? No. Stay. No, I raise."),
    (COIN, "1"),
    (OPEN, "Let me check my cards"),
    (DRAW, "discard 2C TH"),
    (DRAW, "discard 2C 2C"),
    (DRAW, "discard"),
    (FISH, "ask 3 7"),
    (FISH, "ask for a king"),
    (FAN, "I have 7H."),
    (FAN, "7H or AS"),
    (FAN, "I play 8H"),
    (CELLS, "7H"),
    (CELLS, "8S-7H"),
    (CELLS, "I'll play AS-F now. Then I will play 7H-C."),
    (COIN, "Normally I would fold, but with three wilds, staying is clearly better."),
    (COIN, "I would fold with a weak hand. This one is strong, so staying is right."),
    (COIN, "Folding is an option"),
    (OPEN, "Move: bet\nHmm, no.\nActually, I will check."),
    (OPEN, "Best move: bet\nWait, that is wrong. I will go with Move: check"),
    (FACING, "Either I call, or I fold."),
    (DRAW, "Move: discard 2C\ndiscard AS"),
    (DRAW, "Move: discard 2C, or AS"),
    (DRAW, "I discard 2C, which is low, as well as AS"),
]


@pytest.mark.parametrize(("choice", "text", "move"), CLEAR)
def test_a_clear_reply_gives_its_move(choice, text, move):
    assert read(choice, text) == Reply(move)


@pytest.mark.parametrize(("choice", "text"), UNCLEAR)
def test_an_unclear_reply_gives_no_move(choice, text):
    assert read(choice, text).move is None


@pytest.mark.parametrize(
    ("text", "message", "claim"),
    [
        ("Say: You should fold\nClaim: a Full-House\nMove: stay", "You should fold", "full house"),
        ('**Say:** "Move: fold, all."\n**Move:** stay', "Move: fold, all.", None),
        ("Move: stay. Say: I win! Claim: 3 of a kind", "I win!", "three of a kind"),
        (
            '{"move": "stay", "say": "a \\"pair\\"", "claim": "royal flush"}',
            'a "pair"',
            "straight flush",
        ),
        ("Say: (nothing)\nClaim: not a flush\nstay", "", None),
        ("Say: a\x1b[2Jb\nClaim: pair or flush\nstay", "a\ufffd[2Jb", None),
        (f"Say: {'x' * 999}\nstay", "x" * 200, None),
        ("Move: stay\nSay: Your move: fold. Move: fold", "Your move: fold. Move: fold", None),
        ("Say: I claim: a flush. Move: stay", "I claim: a flush.", None),
        ("Move: stay, Say: hi, Claim: flush", "hi", "flush"),
        ('{"action": "stay", "message": "caf\\u00e9"}', "café", None),
        ("<thinking>\nSay: I hold junk\n</thinking>\nMove: stay", "", None),
        ("- Say: I hold junk\n- Claim: pair\nNo, I keep quiet.\nMove: stay", "", None),
        ("Say: none\nMessage: note to self, I hold junk\nMove: stay", "", None),
        ("It is weak. Claim: high card would be the truth.\nMove: stay", "", None),
        ("I hold 2C and 3D, but I could say: I am strong, with my 2C.\nMove: stay", "", None),
    ],
)
def test_only_the_labelled_lines_are_talk_and_they_choose_no_move(text, message, claim):
    assert read(COIN, text) == Reply("stay", message, claim)


def test_only_the_end_of_a_huge_reply_is_read():
    assert read(COIN, "Move: fold" + "\n" * LONGEST_REPLY).move is None
    assert read(COIN, "so " * 10**6 + "\nMove: stay").move == "stay"
