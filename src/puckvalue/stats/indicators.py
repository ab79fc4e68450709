"""Design matrices of zeros and ones, stored as the column indices of each row's ones.

Importing this module loads numba.
"""

import numpy as np

from puckvalue.stats.arrays import FloatArray, IntegerArray
from puckvalue.stats.kernels import compile_kernel


class IndicatorMatrix:
    """A matrix `X` with a 1 at each non-negative entry of each row of `columns`."""

    def __init__(self, columns: IntegerArray, column_count: int) -> None:
        # One array type, so that each kernel is compiled once.
        self._columns = np.require(columns, np.int32, ["C", "W"])
        self.column_count = column_count

    def sum_by_row(self, values: FloatArray) -> FloatArray:
        """Return `X @ values`, for a vector or a matrix."""
        return self._multiply(values, len(self._columns), is_transposed=False)

    def sum_by_column(self, values: FloatArray) -> FloatArray:
        """Return `X.T @ values`, for a vector or a matrix."""
        return self._multiply(values, self.column_count, is_transposed=True)

    def compute_gram(self, weights: FloatArray) -> FloatArray:
        """Return `X.T @ diag(weights) @ X`: the weight of the rows that two columns share."""
        gram = np.zeros((self.column_count, self.column_count))
        _add_to_pairs(self._columns, np.require(weights, np.float64, ["C", "W"]), gram)
        return gram

    def _multiply(self, values: FloatArray, row_count: int, is_transposed: bool) -> FloatArray:
        table = np.require(values if values.ndim == 2 else values[:, None], np.float64, ["C", "W"])
        totals = np.zeros((row_count, table.shape[1]))
        _add_products(self._columns, table, totals, is_transposed)
        return totals if values.ndim == 2 else totals[:, 0]


@compile_kernel
def _add_products(
    columns: IntegerArray, values: FloatArray, totals: FloatArray, is_transposed: bool
) -> None:
    for row in range(columns.shape[0]):
        for slot in range(columns.shape[1]):
            # Unsigned indices spare numba's test for a negative index.
            source, target = np.uintp(columns[row, slot]), np.uintp(row)
            if is_transposed:
                source, target = target, source
            if columns[row, slot] >= 0:
                for index in range(values.shape[1]):
                    totals[target, index] += values[source, index]


@compile_kernel
def _add_to_pairs(columns: IntegerArray, weights: FloatArray, gram: FloatArray) -> None:
    for row in range(columns.shape[0]):
        weight = weights[row]
        for slot in range(columns.shape[1]):
            if columns[row, slot] >= 0:
                first = np.uintp(columns[row, slot])
                for other_slot in range(columns.shape[1]):
                    if columns[row, other_slot] >= 0:
                        gram[first, np.uintp(columns[row, other_slot])] += weight
