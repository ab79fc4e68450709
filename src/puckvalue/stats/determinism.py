"""Floating-point reductions whose result is independent of thread count and scheduling."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

import numpy.linalg  # noqa: F401  ThreadpoolController detects only libraries already loaded.
import polars as pl
from threadpoolctl import ThreadpoolController

# The thread limit is process-wide, so the last caller to finish restores it.
_limit_lock = Lock()
_limit = ExitStack()
_caller_count = 0


@contextmanager
def limit_blas_threads() -> Iterator[None]:
    """Run BLAS on one thread: its summation order, and so its rounding, depends on the count."""
    global _caller_count
    with _limit_lock:
        controller = _get_controller(has_scipy_blas="scipy.linalg._flapack" in sys.modules)
        _limit.enter_context(controller.limit(limits=1, user_api="blas"))
        _caller_count += 1
    try:
        yield
    finally:
        with _limit_lock:
            _caller_count -= 1
            if not _caller_count:
                _limit.close()


@cache
def _get_controller(*, has_scipy_blas: bool) -> ThreadpoolController:
    """Detect the loaded BLAS libraries. `has_scipy_blas` is the cache key: scipy has its own."""
    return ThreadpoolController()


def sum_in_order(values: pl.Expr) -> pl.Expr:
    """Sum floats in row order. A grouped `Expr.sum` merges partial sums in completion order."""
    return values.implode().list.sum()


def sum_or_null(values: pl.Expr) -> pl.Expr:
    """Sum floats in row order; the result is null, not zero, if every value is null."""
    return pl.when(values.count() > 0).then(sum_in_order(values))


def average_in_order(values: pl.Expr) -> pl.Expr:
    """Average floats in row order, for the same reason as `sum_in_order`."""
    return values.implode().list.mean()
