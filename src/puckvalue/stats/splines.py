"""Penalised additive logistic regression on linear B-splines (P-splines).

    logit(p) = offset + X b,    b minimises  -log L(b) + b' S b / 2

The design matrix `X` has one column per knot. With knots at 10 and 20, the value 13 has basis
weights 0.7 and 0.3. The penalty matrix `S` is the precision of a Gaussian prior on the coefficients
and on their first differences, so sparse data gives a flat spline.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl
lazy from scipy.sparse import block_diag, csr_array

from puckvalue.stats.arrays import FloatArray
from puckvalue.stats.determinism import limit_blas_threads

# The Hessian sets only the search direction, not the optimum, so a sample of rows suffices.
HESSIAN_SAMPLE_SIZE = 12_000
MAX_ITERATIONS = 50
# Convergence threshold on the squared Newton decrement, gradient' inverse(hessian) gradient.
DECREMENT_TOLERANCE = 0.05
# The prior scale of a difference from earlier coefficients, relative to that of a coefficient.
PRIOR_DIFFERENCE_SCALE = 0.4
# np.exp overflows float64 above 709.
MAX_LOG_ODDS = 700


@dataclass(frozen=True, eq=False)
class SplineTerm:
    """A linear spline in `predictor` for each of the `group_count` levels of `group`.

    The spline is constant beyond its outer knots, and a null `predictor` or `group` contributes
    zero. With a single knot the term is one intercept per level.
    """

    name: str
    predictor: pl.Expr = field(default_factory=lambda: pl.lit(0))
    knots: Sequence[float] = (0,)
    group: pl.Expr = field(default_factory=lambda: pl.lit(0))
    group_count: int = 1
    # Prior standard deviations, in log odds: of a coefficient, and of the difference between
    # adjacent coefficients.
    coefficient_scale: float = 0.5
    difference_scale: float = 0.25

    def build_penalty_block(self) -> FloatArray:
        identity = np.eye(len(self.knots))
        differences = np.diff(identity, axis=0)
        precision = (
            identity / self.coefficient_scale**2
            + differences.T @ differences / self.difference_scale**2
        )
        return np.kron(np.eye(self.group_count), precision).astype(np.float64)


def build_penalty_matrix(terms: Sequence[SplineTerm]) -> FloatArray:
    """Return the block-diagonal `S`, of shape (coefficient_count, coefficient_count)."""
    return block_diag([csr_array(term.build_penalty_block()) for term in terms]).toarray()


def build_design_matrix(terms: Sequence[SplineTerm], table: pl.DataFrame) -> csr_array:
    """Return `X` for the rows of `table`, of shape (row_count, coefficient_count)."""
    columns = [
        *(
            term.predictor.cast(pl.Float32).alias(f"predictor_{index}"),
            term.group.cast(pl.Int32).fill_null(-1).alias(f"group_{index}"),
        )
        for index, term in enumerate(terms)
    ]
    values = table.with_columns(columns)
    # A row of `X` has an entry for each term's lower knot, and for its upper knot if it has one.
    entry_count = sum(min(len(term.knots), 2) for term in terms)
    indices = np.empty((entry_count, table.height), np.int32)
    weights = np.empty(indices.shape, np.float32)
    entry = first_index = 0
    for index, term in enumerate(terms):
        knot_count, groups = len(term.knots), values[f"group_{index}"].to_numpy()
        # A position of 1.3 is 30% of the way from knot 1 to knot 2.
        positions = np.zeros(table.height, np.float32)
        if knot_count > 1:
            predictor = values[f"predictor_{index}"].to_numpy()
            positions[:] = np.interp(predictor, term.knots, np.arange(knot_count))
        is_present = (groups >= 0) & ~np.isnan(positions)
        positions = np.fmax(positions, 0)
        lower_knots = np.minimum(np.floor(positions), max(knot_count - 2, 0))
        fractions = positions - lower_knots
        offsets = (groups * knot_count + lower_knots.astype(np.int32)) * is_present
        for knot_offset, weight in enumerate((1 - fractions, fractions)[:knot_count]):
            indices[entry] = first_index + knot_offset + offsets
            weights[entry] = weight * is_present
            entry += 1
        first_index += term.group_count * knot_count
    row_starts = np.arange(table.height + 1, dtype=np.int32) * entry_count
    return csr_array(
        (weights.T.astype(np.float64, order="C").ravel(), indices.T.ravel(), row_starts),
        shape=(table.height, first_index),
    )


def compute_sigmoid(log_odds: FloatArray) -> FloatArray:
    """Return `1 / (1 + exp(-log_odds))`, without the import time of `scipy.special`."""
    return 1 / (1 + np.exp(-log_odds.clip(-MAX_LOG_ODDS)))


def fit_logistic_regression(
    design: csr_array | FloatArray,
    labels: FloatArray,
    penalty: FloatArray | None = None,
    offsets: FloatArray | float = 0.0,
) -> FloatArray:
    """Return the penalised maximum-likelihood coefficients, by Newton's method with step halving.

        gradient = X' (p - y) + S b,    hessian = X' diag(p (1 - p)) X + S

    `design` is `X`, of shape (row_count, coefficient_count); `labels` is `y`, each 0 or 1; and
    `penalty` is `S`, by default the identity. The Hessian is updated every second iteration.
    """
    matrix = csr_array(design)
    precision = np.eye(matrix.shape[1]) if penalty is None else penalty

    def evaluate_loss(coefficients: FloatArray) -> tuple[float, FloatArray]:
        """Return the penalised negative log-likelihood and the predicted probabilities."""
        log_odds = offsets + matrix @ coefficients
        log_loss = np.log1p(np.exp(log_odds.clip(max=MAX_LOG_ODDS))).sum() - labels @ log_odds
        return log_loss + coefficients @ precision @ coefficients / 2, compute_sigmoid(log_odds)

    with limit_blas_threads():
        coefficients: FloatArray = np.zeros(matrix.shape[1])
        loss, probabilities = evaluate_loss(coefficients)
        for iteration in range(MAX_ITERATIONS):
            if iteration % 2 == 0:
                hessian = _approximate_hessian(matrix, probabilities) + precision
            gradient = matrix.T @ (probabilities - labels) + precision @ coefficients
            newton_step = np.linalg.solve(hessian, -gradient)
            if -gradient @ newton_step < DECREMENT_TOLERANCE:
                break
            while (trial := evaluate_loss(coefficients + newton_step))[0] > loss:
                newton_step /= 2
            coefficients, (loss, probabilities) = coefficients + newton_step, trial
    return coefficients


def fit_from_prior(
    design: csr_array,
    labels: FloatArray,
    penalty: FloatArray,
    prior_coefficients: Sequence[float] | None,
    offsets: FloatArray | float = 0.0,
) -> FloatArray:
    """Return `prior_coefficients`, padded with zeros, plus the fitted difference from them.

    `penalty` is that of a fit with no prior. Labels may be fractions.
    """
    if prior_coefficients is None:
        return fit_logistic_regression(design, labels, penalty, offsets)
    means = np.pad(prior_coefficients, (0, len(penalty) - len(prior_coefficients)))
    penalty = penalty / PRIOR_DIFFERENCE_SCALE**2
    return means + fit_logistic_regression(design, labels, penalty, offsets + design @ means)


def _approximate_hessian(design: csr_array, probabilities: FloatArray) -> FloatArray:
    """Estimate `X' diag(p (1 - p)) X` by systematic sampling proportional to `p (1 - p)`.

    Rows of high variance, which hold the rare predictor values, are always included. The others
    are weighted by the inverse of their inclusion probability.
    """
    variances = probabilities * (1 - probabilities)
    inclusion = (variances / min(variances.sum() / HESSIAN_SAMPLE_SIZE, 1)).clip(max=1)
    is_sampled = np.diff(np.floor(inclusion.cumsum()), prepend=0) > 0
    scales = np.sqrt(variances / inclusion.clip(1e-12))[is_sampled, None]
    sample = (design[is_sampled].toarray() * scales).astype(np.float32)
    return (sample.T @ sample).astype(np.float64)
