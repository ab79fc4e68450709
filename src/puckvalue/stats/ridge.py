"""Ridge regression from the normal equations `(gram + diag(penalty)) @ coefficients = moments`.

`gram` is XᵀWX and `moments` is XᵀWy. Both are sums over observations, so a caller can accumulate
and decay them instead of refitting on all the data.
"""

import numpy as np
lazy from scipy.linalg import lapack

from puckvalue.stats.arrays import FloatArray
from puckvalue.stats.determinism import limit_blas_threads


def solve_ridge(
    gram: FloatArray, moments: FloatArray, penalty: FloatArray, prior_mean: FloatArray | float = 0.0
) -> FloatArray:
    """Return the posterior mean under a normal prior of precision `penalty` about `prior_mean`.

    `moments` and `prior_mean` have a column for each target.
    """
    return np.linalg.solve(_add_to_diagonal(gram, penalty), moments + penalty[:, None] * prior_mean)


def compute_variance_fractions(gram: FloatArray, penalty: FloatArray) -> FloatArray:
    """Return each coefficient's posterior variance as a fraction of its prior variance."""
    if not len(gram):
        return np.zeros(0)
    # The limit applies only to a BLAS library that is loaded, which resolving `lapack` ensures.
    factorize, invert = lapack.dpotrf, lapack.dtrtri
    with limit_blas_threads():
        # Inverting the Cholesky factor is faster than inverting the matrix.
        factor, _ = factorize(_add_to_diagonal(gram, penalty).T, lower=True, overwrite_a=True)
        inverse_factor, _ = invert(factor, lower=True, overwrite_c=True)
    return penalty * np.einsum("ij,ij->j", inverse_factor, inverse_factor)


def _add_to_diagonal(gram: FloatArray, penalty: FloatArray) -> FloatArray:
    precision = gram.astype(np.float64, order="C")
    precision.flat[:: len(gram) + 1] += penalty
    return precision
