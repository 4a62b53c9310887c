import math

import pytest

from card_envs.compiled import kernel, routine
from card_envs.compiled.functions import large_kernel


@pytest.mark.slow
def test_a_later_kernel_never_calls_a_large_kernels_own_copy_of_a_routine(monkeypatch):
    """That copy has lost its unused arguments, so such a call is wrong or crashes."""
    monkeypatch.setattr("card_envs.compiled.functions.keep_on_disk", lambda kernel: None)
    too_long_to_inline = "    y = math.sin(y) + 1\n" * 150
    names = {"math": math, "__name__": __name__}
    exec(f"def long(unused, x):\n    y = x\n{too_long_to_inline}    return x + y", names)
    long = routine(names["long"])

    def first(unused, x):
        return long(unused, x) + long(unused, x + 1)

    def second(unused, x):
        return long(unused, x) + long(unused, x + 1)

    expected = pytest.approx(first(100.0, 2.0))
    assert large_kernel(first)(100.0, 2.0) == expected
    assert kernel(second)(100.0, 2.0) == expected
