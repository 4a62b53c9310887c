"""How a rule is compiled: to LLVM code for its callers, and to no machine code of its own.

Numba would optimize each rule with all that it calls, and make machine code of that, though only
the kernels' is ever run. This relies on Numba's internals, so a release that has other names for
them compiles in the usual way.
"""

from typing import Any

from llvmlite import binding
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

_RELIED_ON = ("_optimize_functions", "_finalize_final_module", "_get_module_for_linking")


class _RuleLibrary(JITCodeLibrary):  # type: ignore[misc]
    _final_module: Any

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._final_module.data_layout

    def _optimize_final_module(self) -> None:
        """A kernel is optimized with all its rules."""

    def _finalize_final_module(self) -> None:
        self._finalized = True
        code = self._get_module_for_linking()  # From now on it gives callers this same code.
        # All that Numba then looks for is the pointer to the function's Python objects.
        pointers = [each.name for each in code.global_variables if each.linkage.name == "common"]
        stub = "".join(f'@"{name}" = common global ptr null\n' for name in pointers)
        self._final_module = binding.parse_assembly(stub)
        self._final_module.triple, self._final_module.data_layout = code.triple, code.data_layout
        super()._finalize_final_module()


class RulePipeline(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        if self.state.library is None and all(hasattr(JITCodeLibrary, name) for name in _RELIED_ON):
            self.state.library = _RuleLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)
