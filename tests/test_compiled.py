import os
import subprocess
import sys

LOOP = """
from card_probe_rules import answer
from card_envs.compiled import kernel

@kernel
def ask():
    return answer()

print(ask(), sum(ask.stats.cache_hits.values()))
"""
RULES = "from card_envs.compiled import rule\n\n@rule\ndef answer():\n    return {}\n"


def test_the_cache_is_used_until_a_rule_in_another_file_changes(tmp_path):
    def run():
        variables = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
        command = [sys.executable, str(tmp_path / "loop.py")]
        return subprocess.check_output(command, text=True, env=variables).split()

    (tmp_path / "loop.py").write_text(LOOP)
    (tmp_path / "card_probe_rules.py").write_text(RULES.format(1))
    assert [run(), run()] == [["1", "0"], ["1", "1"]]
    (tmp_path / "card_probe_rules.py").write_text(RULES.format(2))
    assert run() == ["2", "0"]
