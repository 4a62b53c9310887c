"""Two changes to how Numba compiles: one for rules, and one for very large kernels.

Both rely on Numba's internals. A release that has other names for them compiles in the usual way.
"""

from typing import Any

from llvmlite import binding
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

_RELIED_ON = (
    "_optimize_functions",
    "_optimize_final_module",
    "_finalize_final_module",
    "_get_module_for_linking",
)


class _RuleLibrary(JITCodeLibrary):  # type: ignore[misc]
    """LLVM code for a rule's callers, and no machine code of its own.

    Numba would optimize each rule with all that it calls, and make machine code of that, though
    only the kernels' is ever run.
    """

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


class _LargeKernelLibrary(JITCodeLibrary):  # type: ignore[misc]
    _final_module: Any

    def _optimize_final_module(self) -> None:
        # If no other module can call a routine, LLVM drops the arguments that it does not use.
        # An array takes seven words or more, so a call could otherwise copy kilobytes.
        for function in self._final_module.functions:
            if function.linkage.name == "linkonce_odr":
                function.linkage = "internal"
                # Under its old name, a later kernel would be linked to this changed copy.
                function.name += ".internal"
        # For no processor in particular, LLVM unrolls less, and the code stays in the cache.
        triple, _, features = self.codegen.magic_tuple()
        machine = binding.Target.from_triple(triple).create_target_machine(features=features)
        tuning = binding.create_pipeline_tuning_options(speed_level=3)
        tuning.loop_vectorization, tuning.slp_vectorization = True, False
        for _ in range(2):  # As Numba does.
            passes = binding.create_pass_builder(machine, tuning)
            passes.getModulePassManager().run(self._final_module, passes)


class RulePipeline(Compiler):  # type: ignore[misc]
    library_class: Any = _RuleLibrary

    def compile_extra(self, function: Any) -> Any:
        if self.state.library is None and all(hasattr(JITCodeLibrary, name) for name in _RELIED_ON):
            codegen = self.state.targetctx.codegen()
            self.state.library = self.library_class(codegen, function.__qualname__)
            self.state.library.enable_object_caching()  # As Numba does for its own libraries.
        return super().compile_extra(function)


class LargeKernelPipeline(RulePipeline):
    library_class = _LargeKernelLibrary
