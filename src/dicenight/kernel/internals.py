"""Shortcuts through numba's internals, for a quicker compile and a quicker load from the cache.

Nothing else imports those. If a release of numba breaks a shortcut, `compiler` goes on without
this module: the kernel is the same, and only the wait for it is longer.
"""

import logging
from contextlib import suppress
from typing import Any

import numba.cpython.hashing  # noqa: F401
from llvmlite import binding
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.runtime import rtsys

from dicenight.basics.shared import is_inlined

log = logging.getLogger("dicenight")


class KernelCache(FunctionCache):  # type: ignore[misc]
    """The disk cache of a function whose name covers its code and all that it has captured."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba would first import all that it can compile, scipy.linalg too, which takes longer
        # than most jobs. Machine code needs only the symbols of the runtime and of `hashing`.
        rtsys.initialize(context)
        try:
            loaded = self._load_overload(signature, context)
        except Exception as error:
            log.warning("The compiled engine's cache is damaged, and is being redone: %s", error)
            with suppress(OSError):
                self.flush()
            loaded = None
        if loaded is None:
            log.info("Compiling the fast engine. This takes some seconds, and happens once.")
        return loaded

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except Exception as error:
            log.warning("The compiled engine cannot use its cache: %s", error)

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        """numba would add a pickle of the closure, which may differ from process to process."""
        return signature, codegen.magic_tuple()


# numba optimises each function twice and makes machine code of it, together with all that it
# calls, and then does so again for each caller. Here that is done once, for the whole kernel.


class _HelperLibrary(JITCodeLibrary):  # type: ignore[misc]
    """Keeps a function's LLVM code as it is, until a kernel links to it."""

    def __init__(self, codegen: Any, name: str) -> None:
        super().__init__(codegen, name)
        self.code: list[Any] = []
        self.callees: list[Any] = []
        self.inlined = True

    def add_llvm_module(self, module: Any) -> None:
        for function in module.functions:
            is_own = not function.is_declaration and function.linkage.name == "external"
            if is_own and b"noinline" not in b" ".join(function.attributes):
                function.add_function_attribute("alwaysinline" if self.inlined else "noinline")
        self.code.append(module)

    def add_linking_library(self, library: Any) -> None:
        self.callees.append(library)

    def finalize(self) -> None:
        # numba is about to write to the function's variables, so those alone must exist.
        for module in self.code:
            shared = (each for each in module.global_variables if each.linkage.name == "common")
            super().add_llvm_module(binding.parse_assembly("\n".join(map(str, shared))))
        super().finalize()

    def _optimize_final_module(self) -> None:
        pass

    def _get_module_for_linking(self) -> Any:
        whole, libraries = binding.parse_assembly(""), [self]
        for library in libraries:
            if isinstance(library, _HelperLibrary):
                libraries += [new for new in dict.fromkeys(library.callees) if new not in libraries]
                for module in library.code:
                    whole.link_in(module, preserve=True)
        for library in libraries:
            if not isinstance(library, _HelperLibrary):
                whole.link_in(library._get_module_for_linking(), preserve=True)
        for function in whole.functions:
            if not function.is_declaration and function.linkage.name == "external":
                function.linkage = "linkonce_odr"  # other helpers may bring the same function
        return whole


class _KernelLibrary(JITCodeLibrary):  # type: ignore[misc]
    def __init__(self, codegen: Any) -> None:
        super().__init__(codegen, "kernel")
        self.enable_object_caching()
        self._helpers = _HelperLibrary(codegen, "helpers")
        super().add_linking_library(self._helpers)

    def add_linking_library(self, library: Any) -> None:
        """Helpers are linked together, so that what they share is copied once."""
        if isinstance(library, _HelperLibrary):
            self._helpers.add_linking_library(library)
        else:
            super().add_linking_library(library)

    def _optimize_functions(self, module: Any) -> None:
        pass

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if not function.is_declaration and function.linkage.name == "linkonce_odr":
                function.linkage = "internal"  # LLVM may then drop arguments that are not used
        tuning = binding.create_pipeline_tuning_options(speed_level=3)
        tuning.loop_vectorization = True
        builder = binding.create_pass_builder(self.codegen._tm, tuning)
        builder.getModulePassManager().run(self._final_module, builder)


class HelperCompiler(Compiler):  # type: ignore[misc]
    def __init__(self, typing: Any, target: Any, library: Any, *rest: Any) -> None:
        super().__init__(typing, target, _HelperLibrary(target.codegen(), "helper"), *rest)

    def compile_extra(self, function: Any) -> Any:
        # numba's `forceinline` would compile a helper twice: for inlined callers and for others.
        self.state.library.inlined = is_inlined(function)
        return super().compile_extra(function)

    def define_pipelines(self) -> Any:
        """The package's own helpers have no use for the passes on inner functions and arrays."""
        (pipeline,) = super().define_pipelines()
        if not self.state.flags.boundscheck:
            unused = ("inline_closure_likes", "nopython_rewrites")
            pipeline.passes[:] = [each for each in pipeline.passes if each[0].name() not in unused]
        return [pipeline]


class KernelCompiler(Compiler):  # type: ignore[misc]
    def __init__(self, typing: Any, target: Any, library: Any, *rest: Any) -> None:
        super().__init__(typing, target, _KernelLibrary(target.codegen()), *rest)
