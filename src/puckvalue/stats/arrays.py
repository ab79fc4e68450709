"""Array type aliases and helpers, shared by the numerical code."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import polars as pl

type FloatArray = NDArray[np.floating[Any]]
type IntegerArray = NDArray[np.integer[Any]]
type BooleanArray = NDArray[np.bool_]


def sum_by_group(groups: IntegerArray, values: NDArray[Any], group_count: int) -> FloatArray:
    """Return the sum of `values` for each group index in `range(group_count)`."""
    return np.bincount(groups, values, group_count).astype(np.float64, copy=False)


def compact_indices(indices: IntegerArray, size: int) -> tuple[IntegerArray, IntegerArray]:
    """Return `np.unique(indices, return_inverse=True)` for `indices` below `size`, with no sort."""
    is_used = np.zeros(size, bool)
    is_used[indices] = True
    used = np.flatnonzero(is_used)
    ranks = np.empty(size, np.int32)
    ranks[used] = np.arange(len(used))
    return used, ranks.take(indices)


def select_array(table: pl.DataFrame, expression: pl.Expr) -> NDArray[Any]:
    """Evaluate `expression` on `table`, and return the resulting column as an array."""
    return table.select(expression).to_series().to_numpy()
