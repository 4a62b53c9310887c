"""The public path of `local_ray`."""

from card_agents.jobs.instance import local_ray

__all__ = ["local_ray"]
