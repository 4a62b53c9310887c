"""Teams: agents that take several neighbouring seats, and play for their summed winnings."""

import itertools
from collections.abc import Sequence

from card_agents.agent.base import Agent
from card_agents.agent.proxy import Proxy
from card_envs import Batch, Step
from card_envs.compiled import Array
from card_envs.errors import InputError
from card_envs.options import Whole

TEAM_SIZE = Whole(1, 15)
TEAM_MARK = " (team of "  # It follows a team's own name in that of a member.


class Member(Proxy):
    """One seat of a team. Only an evaluation makes members, since it knows who sits where."""

    def __init__(self, team: Agent, number: int) -> None:
        super().__init__(team)
        self.number, self.shares_cards = number, team.shares_cards
        # A result must not pass for that of a player who sees only its own cards.
        sharing = ", shared cards" if team.shares_cards else ""
        self.name = f"{team.name}{TEAM_MARK}{team.team_size}{sharing})"

    def _reply(
        self,
        batch: Batch,
        step: Step,
        rows: Array,
        with_probabilities: bool = False,
        member: int | None = None,
    ) -> tuple[Array, Array | None]:
        return self.agent._reply(batch, step, rows, with_probabilities, self.number)


def side_by_side(agent: Agent, seats: int) -> Agent:
    """A team of an agent's copies, each of which plays as if it were alone."""
    if seats == 1:
        return agent
    team = Proxy(agent)
    team.team_size = seats
    return team


def members_of(agent: Agent) -> list[Agent]:
    """A player for each of the agent's seats."""
    if agent.team_size == 1:
        return [agent]
    return [Member(agent, number) for number in range(agent.team_size)]


def member_numbers(seated: Sequence[Agent]) -> list[int]:
    """For these neighbouring seats, which member of its team has each. A lone player is 0."""
    numbers: list[int] = []
    for _, neighbours in itertools.groupby(seated, id):
        agent, *others = neighbours
        teams, left_over = divmod(1 + len(others), agent.team_size)
        if left_over:
            raise InputError(
                f"{agent.name} is a team of {agent.team_size}, so it needs that many seats side by "
                f"side, not {1 + len(others)}: give an opponent for each seat"
            )
        numbers += [*range(agent.team_size)] * teams
    return numbers


def refuse_team(agent: Agent, purpose: str) -> None:
    if agent.team_size > 1:
        raise InputError(f"{agent.name} is a team of {agent.team_size}, and cannot be {purpose}")
