"""An agent that hands each turn to another agent."""

from card_agents.agent.base import Agent
from card_envs import Batch, Step
from card_envs.compiled import Array


class Proxy(Agent):
    """It plays as `agent` does alone. A subclass does more before a turn, or around `_reply`."""

    def __init__(self, agent: Agent) -> None:
        super().__init__(agent.game, agent.options, agent.seed)
        self.agent, self.name = agent, agent.name
        self.slow, self.loop_guard, self.has_memory = agent.slow, agent.loop_guard, agent.has_memory
        self.reads_text = agent.reads_text

    @property
    def _has_start(self) -> bool:
        return self.agent._has_start

    def reseed(self, seed: int) -> None:
        self.agent.reseed(seed)

    def check_fit(self, batch: Batch) -> None:
        self.agent.check_fit(batch)

    def _reply(
        self,
        batch: Batch,
        step: Step,
        rows: Array,
        with_probabilities: bool = False,
        member: int | None = None,
    ) -> tuple[Array, Array | None]:
        shown = self._before_turn(step, rows)
        return self.agent._reply(batch, shown, rows, with_probabilities, member)

    def _before_turn(self, step: Step, rows: Array) -> Step:
        """Gives the step that the agent is shown."""
        return step
