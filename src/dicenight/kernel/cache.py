"""numba's disk cache, made quick to load from and able to repair itself. It imports numba."""

import logging
from contextlib import suppress
from typing import Any

import numba.cpython.hashing  # noqa: F401
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

log = logging.getLogger("dicenight")


class KernelCache(FunctionCache):  # type: ignore[misc]
    """For a function whose name covers its code and all that it has captured."""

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


def tune(kernel: Any) -> None:
    kernel._cache = KernelCache(kernel.py_func)
