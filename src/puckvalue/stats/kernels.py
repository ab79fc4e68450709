"""The decorators that declare compiled kernels.

Machine code is cached on disk. Where the cache cannot be written, each process compiles it again.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import override

import numba
from numba.core.caching import FunctionCache
from numba.core.dispatcher import Dispatcher


class _OptionalCache(FunctionCache):
    """A cache whose I/O errors, such as a full disk, are cache misses."""

    @override
    def load_overload(self, sig: object, target_context: object) -> object:
        with suppress(OSError):
            return super().load_overload(sig, target_context)
        return None

    @override
    def save_overload(self, sig: object, data: object) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)


def compile_kernel(function: Callable[..., object]) -> Dispatcher:
    """Compile a function that allocates no array, and so needs no reference counting (`_nrt`)."""
    return _compile_with_cache(function, _nrt=False)


def compile_allocating_kernel(function: Callable[..., object]) -> Dispatcher:
    """Compile a function that may allocate arrays."""
    return _compile_with_cache(function)


def _compile_with_cache(function: Callable[..., object], **options: bool) -> Dispatcher:
    kernel = numba.njit(nogil=True, error_model="numpy", **options)(function)  # type: ignore[call-overload]
    # numba raises RuntimeError if none of its cache directories is writable.
    with suppress(RuntimeError):
        kernel._cache = _OptionalCache(function)
    return kernel
