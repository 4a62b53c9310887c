import enum
import errno
import os
import subprocess
import sys

import numba
import numpy as np
import pytest
from numba.core.caching import IndexDataCacheFile
from numba.extending import typeof_impl

from card_envs.compiled import kernel
from card_envs.compiled.digest import digest_of

LOOP = """
{}
from card_envs.compiled import kernel

@kernel
def ask():
    return {}

print(ask(), sum(ask.stats.cache_hits.values()))
"""
RULE = "from card_envs.compiled import rule\n\n@rule\ndef answer():\n    return {}\n"
OVERLOAD = """
from numba.extending import overload
from anyones.stub import answer

@overload(answer)
def compiled_answer():
    return lambda: {}
"""
# How the loop gets its number, and the text of the file that is then edited.
WAYS = {
    "a function": ("from anyones.helper import answer", "answer()", RULE),
    "a package's module": ("import anyones.helper", "anyones.helper.answer()", RULE),
    "a relative import": ("from anyones.middle import passed_on", "passed_on()", RULE),
    "a constant": (
        "from anyones.helper import TABLE",
        "TABLE[0]",
        "import numpy\nTABLE = numpy.array([{}])",
    ),
    "an overload": ("import anyones.helper\nfrom anyones.stub import answer", "answer()", OVERLOAD),
    "a slice": ("from anyones.helper import PART", "(PART.start)", "PART = slice({}, 9)"),
    "a Numba type": (
        "from anyones.helper import KIND",
        "KIND(257) // 256 + 1",
        "import numba\nKIND = [numba.int8, numba.int16][{} - 1]",
    ),
}
MIDDLE = """
import numba
from . import helper

@numba.njit
def passed_on():
    return helper.answer()
"""


@pytest.mark.slow
def test_the_cache_is_used_until_a_helper_in_any_package_changes(tmp_path):
    """Each way has a package and a loop of its own, so that one process can try them all."""

    def run_with(answer):
        for number, (imports, value, helper) in enumerate(WAYS.values()):
            (tmp_path / f"anyones{number}").mkdir(exist_ok=True)
            for name, text in {
                "anyones/middle.py": MIDDLE,
                "anyones/stub.py": "def answer():\n    pass\n",
                "anyones/helper.py": helper.format(answer),
                "loop_of_anyones.py": LOOP.format(imports, value),
            }.items():
                name, text = (each.replace("anyones", f"anyones{number}") for each in (name, text))
                # Numba would notice any write to the loop's own file.
                if not (tmp_path / name).exists() or name.endswith("helper.py"):
                    (tmp_path / name).write_text(text)
        loops = ", ".join(f"loop_of_anyones{number}" for number in range(len(WAYS)))
        variables = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
        command = [sys.executable, "-c", f"import {loops}"]
        printed = subprocess.check_output(command, text=True, env=variables, cwd=tmp_path)
        return dict(zip(WAYS, printed.splitlines(), strict=True))

    assert run_with(1) == dict.fromkeys(WAYS, "1 0")  # The answer, and the cache's hits.
    assert run_with(1) == dict.fromkeys(WAYS, "1 1")
    assert run_with(2) == dict.fromkeys(WAYS, "2 0")


def digests_with(*values):
    """Of one function that reads a global of another file, for each value of that global."""
    reader = eval("lambda: VALUE.inherited", {"__name__": "anyones"})
    return [digest_of(reader) for value in values if not reader.__globals__.update(VALUE=value)]


def same(number):
    return number


@pytest.mark.parametrize(
    "make",
    [
        lambda n: (slice(0, 9, n),),
        lambda n: range(n),
        lambda n: numba.types.Array(numba.int8, n, "C"),
        lambda n: np.float32(1 + n * 2**-23),
        lambda n: {"size": n},
        lambda n: enum.Enum("Kind", {"one": n}),
        lambda n: type("Child", (type("Parent", (), {"inherited": n}),), {}),
        lambda n: numba.njit(locals={"number": [numba.int8, numba.int16][n - 1]})(same),
    ],
)
def test_the_digest_covers_every_kind_of_constant(make):
    one, again, other = digests_with(make(1), make(1), make(2))
    assert one == again != other


def test_a_constant_that_cannot_be_hashed_turns_caching_off(tmp_path, monkeypatch):
    class Limit:
        pass

    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    typeof_impl.register(Limit)(lambda value, context: numba.types.none)
    monkeypatch.setitem(globals(), "LIMIT", Limit())

    def is_none():
        return LIMIT is None  # noqa: F821

    assert kernel(is_none)()
    assert digests_with(Limit()) == [None]
    assert not list(tmp_path.rglob("*.nb*"))


def double(number):
    return 2 * number


def hits_of_a_new_kernel(number=21):
    loop = kernel(double)
    result = loop(number)
    assert (result, type(result)) == (2 * number, type(number))
    return sum(loop.stats.cache_hits.values())


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    assert hits_of_a_new_kernel() == 0
    return tmp_path


def with_zeros_in_the_machine_code(content):
    start = content.index(b"double") + 64
    return content[:start] + bytes(512) + content[start + 512 :]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("pattern", "damage"),
    [
        ("*.nbi", lambda content: b""),
        ("*.nbi", lambda content: content[:-20]),
        ("*.nbc", lambda content: b""),
        ("*.nbc", lambda content: content[:-20]),
        ("*.nbc", with_zeros_in_the_machine_code),
    ],
)
def test_a_damaged_cache_is_written_again(cache, pattern, damage):
    (path,) = cache.rglob(pattern)
    path.write_bytes(damage(path.read_bytes()))
    assert [hits_of_a_new_kernel(), hits_of_a_new_kernel()] == [0, 1]


def test_code_that_was_saved_under_another_key_is_never_run(cache):
    """As when two machines save at once, and one's index names the other's code."""
    assert hits_of_a_new_kernel(0.25) == 0
    for_whole, for_fraction = sorted(cache.rglob("*.nbc"))
    for_whole.write_bytes(for_fraction.read_bytes())
    assert [hits_of_a_new_kernel(), hits_of_a_new_kernel()] == [0, 1]


def test_with_no_room_it_compiles_uncached_and_leaves_no_index_of_other_code(cache, monkeypatch):
    def no_room(*arguments):
        raise OSError(errno.EFBIG, "File too large")

    next(cache.rglob("*.nbi")).unlink()
    with monkeypatch.context() as full_disk:
        full_disk.setattr(IndexDataCacheFile, "_save_data", no_room)
        assert hits_of_a_new_kernel(0.25) == 0
    assert [hits_of_a_new_kernel(0.25), hits_of_a_new_kernel(0.25)] == [0, 1]


def test_with_no_writable_folder_it_compiles_uncached(cache, monkeypatch):
    def read_only(*arguments, **keywords):
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr("tempfile.TemporaryFile", read_only)
    assert hits_of_a_new_kernel() == 0


SECOND_RUN = """
import card_agents, numba.core.event
with numba.core.event.install_recorder("numba:compile") as compiled:
    for name in ("heuristic", "learned", "search,nodes=200", "oracle,nodes=200"):
        card_agents.evaluate(name, "golf", 2)
print(len(compiled.buffer))
"""


@pytest.mark.slow
def test_a_second_process_compiles_nothing_for_a_games_agents():
    command = [sys.executable, "-c", SECOND_RUN]
    subprocess.run(command, check=True, capture_output=True)
    assert subprocess.check_output(command, text=True).split() == ["0"]
