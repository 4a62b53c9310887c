import copy
import re

import numpy as np
import pettingzoo
import pytest

import card_envs
from card_agents import TextAgent, load
from card_agents.text.prompts import rules_of
from card_envs.engine.journal import UNKNOWN_PAST
from card_envs.games import GAMES
from card_envs.options import Flag, OneOf
from tests.cases import cases, make, model_of
from tests.text.models import Model, moves_in


def seated(game, *arguments, options=None, **settings):
    model = Model()
    agent = TextAgent(model, *arguments, **settings)
    return load(agent, game, loop_guard=False, **options or {}), model


def prompt_in(env, agent, model):
    """None where there is no choice."""
    asked = len(model.batches)
    agent.act(env)
    return model.batches[-1][0] if len(model.batches) > asked else None


def history_in(prompt):
    return re.search("seen so far:\n(.*)\n\nWhat you see", prompt, re.S)[1].splitlines()


@pytest.mark.parametrize(("game", "options"), cases(later_marks=pytest.mark.slow))
def test_a_prompt_is_the_same_wherever_the_hidden_cards_lie(game, options):
    agent, model = seated(game, options=options)
    batch, compared = card_envs.make_batch(game, 1, seed=1, **options), 0
    agent.check_fit(batch)
    step = batch.reset()
    for seed in range(40):
        if prompt := prompt_in(batch, agent, model):
            other = copy.deepcopy(batch)
            other.resample_hidden(step.player, seed)
            assert prompt_in(other, agent, model) == prompt
            assert moves_in(prompt) == [*batch.legal_moves(0)]
            compared += 1
        step = batch.step(batch.sample_actions())
    assert compared and len(model.prompts) == 2 * compared  # No reply was unclear.


@pytest.mark.parametrize("game", GAMES)
def test_the_history_is_the_seats_information_state_also_if_the_agent_joins_late(game):
    (agent, model), env, random = seated(game), make(game), np.random.default_rng(0)
    batch, compared = env.unwrapped.batch, 0
    for episode in range(2):
        env.reset(seed=episode)
        for step in range(25):
            if batch.finished[0]:
                break
            if step > 2 and (prompt := prompt_in(env, agent, model)):
                seat = batch.current().player.item()
                assert history_in(prompt) == env.unwrapped.information_state(seat)
                compared += 1
            env.step(random.choice([*batch.legal_moves(0).values()]))
    assert compared > 4


def test_the_history_is_whole_for_an_opponent_and_in_the_parallel_api():
    model = Model()
    env = card_envs.make_one_seat("fan_tan", opponents=TextAgent(model))
    _, info = env.reset(seed=0)
    for _ in range(4):
        info = env.step(info["action_mask"].argmax())[-1]
    history = history_in(model.prompts[-1])
    assert history == env.information_state(int(history[0][-1]))[: len(history)]

    agent, model = seated("FiftyTwo-v0")
    table = pettingzoo.make("parallel", "card_envs/FiftyTwo-v0")
    table.reset(seed=0)
    table.step(dict.fromkeys(table.agents, 0))  # All fold.
    agent.act(table)
    agent.act(table)
    assert len(model.prompts) == 12
    for history in map(history_in, model.prompts):
        assert history == table.unwrapped.information_state(int(history[0][-1]))


def test_a_prompt_says_where_its_history_is_not_whole():
    batch = card_envs.make_batch("go_fish", 1, seed=0)
    batch.reset()
    batch.step(batch.sample_actions())
    assert history_in(prompt_in(batch, *seated("go_fish"))) == [UNKNOWN_PAST]
    batch.reset(0)
    whole, short = (
        history_in(prompt_in(batch, *seated("go_fish", history_lines=n))) for n in (99, 2)
    )
    assert short == [f"({len(whole) - 2} earlier lines are left out.)", *whole[-2:]]


@pytest.mark.parametrize("game", GAMES)
def test_each_option_changes_the_rules_in_a_prompt(game):
    # These two options mean something only beside another.
    needed = {"max_raises": {"betting": "limit"}, "max_turns": {"false_pass": True}}
    for name, kind in GAMES[game].options_class.kinds().items():
        values = [each[name] for each in model_of(game).OPTIONS if name in each]
        values += kind.words if isinstance(kind, OneOf) else [True, False] * isinstance(kind, Flag)
        values += [7] * (name in ("max_steps", "max_turns"))
        base = needed.get(name, {})
        every = {GAMES[game].options(**base | {name: value}) for value in values}
        every.add(GAMES[game].options(**base))
        texts = {rules_of(GAMES[game], options) for options in every}
        assert len(every) > 1 and len(texts) == (1 if name == "observation" else len(every)), name


def test_a_template_is_filled_once_and_keeps_its_other_braces():
    env = make("go_fish")
    env.reset(seed=0)
    prompt = prompt_in(
        env, *seated("go_fish", 'Reply {"move": ...}, {player}.\nLegal moves: {moves}')
    )
    first, _ = prompt.splitlines()
    assert first == f'Reply {{"move": ...}}, {env.agent_selection}.'
    for template, cause in (
        ("{veiw}", "unknown field of a template 'veiw'"),
        ("Play.", "needs fields"),
    ):
        with pytest.raises(card_envs.InputError, match=cause):
            TextAgent(Model(), template)
