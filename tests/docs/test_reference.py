"""The docstrings of the public names, which the files of docs/reference list."""

import doctest
import enum
import functools
import importlib
import inspect
import pkgutil
import re

import pytest

import card_agents
import card_envs
from tests.docs.pages import ROOT, text_of

PACKAGES = {"card_envs": card_envs, "card_agents": card_agents}
PUBLIC_MODULES = [
    *("card_envs", "card_envs.kit", "card_envs.testing", "card_agents", "card_agents.bluffing"),
    *("card_agents.learning", "card_agents.records", "card_agents.solvers"),
]
ENTRY = re.compile(r"^\.\. auto(?:function|class|exception):: (\S+)(?:\n +:members: (.*))?", re.M)


def names_in_the_reference():
    for file in sorted((ROOT / "docs" / "reference").glob("*.rst")):
        for name, members in ENTRY.findall(text_of(file)):
            yield name
            yield from (f"{name}.{member}" for member in re.findall(r"\w+", members))


NAMES = list(names_in_the_reference())


def section(docstring, *titles):
    """The indented text under these titles."""
    return "".join(re.findall(rf"^(?:{'|'.join(titles)}):\n((?:    .*\n?|\n)+)", docstring, re.M))


def arguments_of(thing):
    if inspect.isclass(thing):
        own = {"__init__", "__new__"} & set(vars(thing))
        if not own or issubclass(thing, enum.Enum) or getattr(thing, "_is_protocol", False):
            return set()
    return {name for name in inspect.signature(thing).parameters if name[0] != "_"} - {"self"}


def faults_in_docstring(thing):
    docstring = inspect.cleandoc(thing.__doc__ or "")
    # A dataclass or a named tuple without a docstring gets its signature as one.
    if not docstring or docstring.startswith(f"{getattr(thing, '__name__', '')}("):
        return ["it has no docstring"]
    if isinstance(thing, property | functools.cached_property):
        return []
    described = re.findall(r"^    \**(\w+):", section(docstring, "Args", "Attributes"), re.M)
    faults = [f"it omits the argument {name}" for name in arguments_of(thing) - set(described)]
    if not inspect.isclass(thing):
        faults += [f"there is no argument {name}" for name in set(described) - arguments_of(thing)]
        has_result = inspect.signature(thing).return_annotation not in (None, "None")
        if has_result and not section(docstring, "Returns", "Yields"):
            faults.append("it omits the result")
    return sorted(faults)


def test_a_poor_docstring_is_noticed():
    def bare(): ...

    def poor(seat, seed) -> int:
        """Play.

        Args:
            seat: Who plays.
            key: A random key.
        """

    assert faults_in_docstring(bare) == ["it has no docstring"]
    assert faults_in_docstring(poor) == [
        "it omits the argument seed",
        "it omits the result",
        "there is no argument key",
    ]


def test_each_public_docstring_gives_the_arguments_and_the_result():
    faults = {name: faults_in_docstring(pkgutil.resolve_name(name)) for name in NAMES}
    assert {name: found for name, found in faults.items() if found} == {}


def test_the_examples_in_docstrings_are_right(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
    for name in NAMES:
        thing = pkgutil.resolve_name(name)
        if ">>>" in (thing.__doc__ or ""):
            names = vars(inspect.getmodule(thing)) | PACKAGES
            runner.run(doctest.DocTestParser().get_doctest(thing.__doc__, names, name, None, 0))
    assert runner.tries > 0
    assert runner.failures == 0


@pytest.mark.parametrize("module_name", PUBLIC_MODULES)
def test_all_that_a_module_exports_is_documented(module_name):
    module = importlib.import_module(module_name)
    in_code = " ".join(re.findall(r"`(.*?)`", text_of(ROOT / "docs" / "api.md")))
    assert set(module.__all__) <= set(re.findall(r"\w+", in_code)), "add it to docs/api.md"
    constants = re.findall(r"^    (\w+):", section(module.__doc__, "Attributes"), re.M)
    exported = {f"{module_name}.{name}" for name in module.__all__ if name not in constants}
    assert exported <= set(NAMES), "add it to docs/reference"
