"""The bases of our Gymnasium wrappers, which show all that their environment has."""

from typing import Any

import gymnasium
from gymnasium.vector import AutoresetMode, VectorWrapper


def _from_within(wrapper: Any, name: str) -> Any:
    """A public attribute of the nearest inner environment that has it."""
    if not name.startswith("_"):
        inner = wrapper
        while (inner := vars(inner).get("env")) is not None:
            if hasattr(inner, name):
                return getattr(inner, name)
    raise AttributeError(f"{type(wrapper).__name__!r} object has no attribute {name!r}")


class OpenWrapper(gymnasium.Wrapper[Any, Any, Any, Any], gymnasium.utils.RecordConstructorArgs):
    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self)
        super().__init__(env)

    def __getattr__(self, name: str) -> Any:
        return _from_within(self, name)

    def set_wrapper_attr(self, name: str, value: Any, *, force: bool = True) -> bool:
        """An inner environment's attribute is set there, though it can be read here."""
        if name not in dir(self) and self.env.set_wrapper_attr(name, value, force=False):
            return True
        return super().set_wrapper_attr(name, value, force=force)


class OpenVectorWrapper(VectorWrapper):
    def __getattr__(self, name: str) -> Any:
        return _from_within(self, name)

    @property
    def autoreset_mode(self) -> AutoresetMode:
        """TorchRL looks for it on the outermost wrapper."""
        return AutoresetMode(self.metadata["autoreset_mode"])
