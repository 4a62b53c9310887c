"""Words that Python writes at any time and compiled code reads.

Numba freezes a global array into the machine code. This one is linked by name instead, so code
from the cache on disk reads the table of the process that runs it.
"""

import ctypes
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.np.arrayobj import populate_array

from card_envs.compiled.functions import primitive
from card_envs.compiled.records import Array

_SYMBOL, _SIZE = "card_envs_process_table", 1 << 16
_MEMORY = np.zeros(_SIZE, np.int64)
binding.add_symbol(_SYMBOL, _MEMORY.ctypes.data)


def _emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    word, module = ir.IntType(64), builder.module
    data = module.globals.get(_SYMBOL) or cgutils.add_global_variable(module, word, _SYMBOL)
    array = context.make_array(signature.return_type)(context, builder)
    populate_array(array, data, [word(_SIZE)], [word(8)], word(8), meminfo=None)
    return array._getvalue()


@primitive(types.int64[::1], _emit)
def process_table() -> Array:
    # By its address, since a kernel's digest would take in the contents of `_MEMORY`.
    words = (ctypes.c_int64 * _SIZE).from_address(binding.address_of_symbol(_SYMBOL))
    return np.frombuffer(memoryview(words), np.int64)
