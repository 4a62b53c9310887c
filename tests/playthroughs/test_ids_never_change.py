from pathlib import Path

import pytest

from tests.playthroughs.record import IDS, path_of, playthrough


@pytest.mark.parametrize("env_id", IDS)
def test_an_id_plays_as_it_was_recorded(env_id):
    assert playthrough(env_id) == path_of(env_id).read_text(encoding="utf-8")


def test_no_recorded_id_has_gone():
    assert set(Path(__file__).parent.glob("*.txt")) == set(map(path_of, IDS))
