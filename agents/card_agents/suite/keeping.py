"""Saving a run's final agent in the run's folder."""

import io
import warnings
from pathlib import Path
from typing import Any

import cloudpickle

from card_agents.agent.hiding import Hiding
from card_agents.files.writing import write_bytes
from card_agents.registry import parse_name
from card_agents.runs.run import files_to_play
from card_agents.suite.limits import loaded
from card_agents.suite.specs import TaskSpec


def keep(agent: Any, spec: TaskSpec, folder: Path) -> str | None:
    """Gives the name of the agent's file or folder, or None if it has none."""
    name = parse_name(agent, spec.definition)
    if name.module or name.built_in:
        return None
    try:
        if name.folder:
            for path, contents in files_to_play(name.folder).items():
                write_bytes(folder / "agent" / path, contents)
            return "agent"
        if spec.hide:  # It was trained on zeros there, and may play badly on the true values.
            agent = Hiding(loaded(agent, spec), spec.hidden_places)
        if _is_sb3_model(agent):
            agent.save(folder / "agent.zip")
            if scaling := agent.get_vec_normalize_env():
                scaling.save(folder / "vec_normalize.pkl")
            return "agent.zip"
        _Pickler(pickled := io.BytesIO()).dump(agent)
        write_bytes(folder / "agent.pkl", pickled.getvalue())
    except Exception as error:  # Whatever a user's object raises, the run's scores still hold.
        warnings.warn(f"the run is scored, but its agent could not be saved: {error}", stacklevel=1)
        return None
    return "agent.pkl"


def _is_sb3_model(thing: Any) -> bool:
    return hasattr(type(thing), "get_vec_normalize_env")


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, thing: Any) -> Any:
        """A model within an agent is saved in its own format, which leaves out its environment."""
        if _is_sb3_model(thing):
            thing.save(saved := io.BytesIO())
            return type(thing).load, (saved,)
        return super().reducer_override(thing)
