"""The shared-weight network as a policy for sb3-contrib's MaskablePPO."""

from typing import Any

import numpy as np

from card_agents.networks.policy.actors import CardActor, masked_log_probabilities, new_critic
from card_envs.errors import needs_extra
from card_envs.layout import Layout

with needs_extra("train"):
    import torch
    from sb3_contrib.common.maskable.distributions import MaskableDistribution
    from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
    from torch import Tensor


class CardPolicy(MaskableActorCriticPolicy):
    """A policy for sb3-contrib's MaskablePPO that shares its weights between cards.

    It is built from a game's layouts, so it serves any game. Pass the class to `MaskablePPO`, and
    give the four named arguments in `policy_kwargs`. It scales observations itself, so do not
    normalize them.

    Args:
        *arguments: The spaces and the schedule, which MaskablePPO passes.
        observation_layout: The environment's `observation_layout`.
        action_layout: The environment's `action_layout`.
        width: The size of each of the actor's hidden layers.
        value_width: The size of each of the critic's hidden layers.
        **keywords: Further arguments of `MaskableActorCriticPolicy`.

    Example:
        >>> import card_envs
        >>> from sb3_contrib import MaskablePPO
        >>> env = card_envs.make_sb3("golf", 8)
        >>> layouts = {"observation_layout": env.observation_layout}
        >>> layouts["action_layout"] = env.action_layout
        >>> model = MaskablePPO(CardPolicy, env, policy_kwargs=layouts)
    """

    def __init__(
        self,
        *arguments: Any,
        observation_layout: Layout,
        action_layout: Layout,
        width: int = 64,
        value_width: int = 128,
        **keywords: Any,
    ) -> None:
        self._shape: dict[str, Any] = {
            "observation_layout": observation_layout,
            "action_layout": action_layout,
            "width": width,
        }
        self._value_width = value_width
        super().__init__(*arguments, **keywords)

    def _build(self, lr_schedule: Any) -> None:
        self.actor = CardActor(**self._shape)
        self.critic = new_critic(self.actor.features, self._value_width)
        settings = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **settings)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        shape = self._shape | {"value_width": self._value_width}
        return super()._get_constructor_parameters() | shape

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        values, log_probabilities = self._judge(obs, action_masks)
        if deterministic:
            actions = log_probabilities.argmax(dim=1, keepdim=True)
        else:
            # Several times as fast as torch's Categorical, and with no check to fail by rounding.
            # On the CPU, since not every device has float64.
            running = log_probabilities.softmax(dim=1).cpu().cumsum(dim=1, dtype=torch.float64)
            marks = torch.rand(len(obs), 1, dtype=torch.float64, device="cpu") * running[:, -1:]
            actions = torch.searchsorted(running, marks, right=True).to(values.device)
        return actions[:, 0], values, log_probabilities.gather(1, actions)[:, 0]

    def evaluate_actions(
        self, obs: Tensor, actions: Tensor, action_masks: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        values, log_probabilities = self._judge(obs, action_masks)
        entropy = -(log_probabilities.softmax(dim=1) * log_probabilities.clamp(min=-100)).sum(dim=1)
        return values, log_probabilities.gather(1, actions[:, None])[:, 0], entropy

    def predict_values(self, obs: Any) -> Tensor:
        values: Tensor = self.critic(self.actor.summaries(obs))
        return values

    def get_distribution(self, obs: Any, action_masks: Any = None) -> MaskableDistribution:
        return self.action_dist.proba_distribution(self._judge(obs, action_masks)[1])

    def _judge(self, observations: Tensor, action_masks: Any) -> tuple[Tensor, Tensor]:
        shape = len(observations), self._shape["action_layout"].size
        given = np.ones(shape, bool) if action_masks is None else action_masks
        masks = torch.as_tensor(given, device=self.device).bool().reshape(shape)
        summaries = self.actor.summaries(observations)
        logits = self.actor(observations, masks, summaries)
        return self.critic(summaries), masked_log_probabilities(logits, masks)
