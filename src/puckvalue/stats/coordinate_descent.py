"""Sparse ridge regression by coordinate descent (Gauss-Seidel), from an earlier solution.

A coefficient is updated only if its step exceeds the tolerance, so after a few new observations the
work is confined to the coefficients that they affect. Importing this module loads numba.
"""

import numpy as np
lazy from scipy.sparse import csr_array

from puckvalue.stats.arrays import FloatArray, IntegerArray
from puckvalue.stats.kernels import compile_kernel

MAX_SWEEPS = 2000


def solve_sparse_ridge(
    gram: csr_array, moments: FloatArray, penalty: FloatArray, initial: FloatArray, tolerance: float
) -> FloatArray:
    """Solve `(gram + diag(penalty)) @ coefficients = moments`, for every column of `moments`.

    Iteration starts from `initial`, and stops when no coordinate step would exceed `tolerance`.
    """
    coefficients = initial.copy()
    residuals = moments - gram @ coefficients - penalty[:, None] * coefficients
    structure = (
        np.require(indices, np.int32, ["C", "W"]) for indices in (gram.indptr, gram.indices)
    )
    _sweep_coordinates(
        *structure,
        np.require(gram.data, np.float64, ["C", "W"]),
        penalty.astype(np.float64),
        gram.diagonal() + penalty,
        tolerance,
        coefficients,
        residuals,
    )
    return coefficients


@compile_kernel
def _sweep_coordinates(
    row_starts: IntegerArray,
    columns: IntegerArray,
    values: FloatArray,
    penalty: FloatArray,
    diagonal: FloatArray,
    tolerance: float,
    coefficients: FloatArray,
    residuals: FloatArray,
) -> None:
    """Update `coefficients` and `residuals` in place. The Gram matrix must be symmetric."""
    for _ in range(MAX_SWEEPS):
        is_converged = True
        for row in range(residuals.shape[0]):
            for target in range(residuals.shape[1]):
                if abs(residuals[row, target]) > tolerance * diagonal[row]:
                    is_converged = False
                    step = residuals[row, target] / diagonal[row]
                    coefficients[row, target] += step
                    residuals[row, target] -= step * penalty[row]
                    for entry in range(np.uintp(row_starts[row]), np.uintp(row_starts[row + 1])):
                        residuals[np.uintp(columns[entry]), target] -= step * values[entry]
        if is_converged:
            return
