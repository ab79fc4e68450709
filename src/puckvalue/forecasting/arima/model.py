"""One ARIMA order fitted to a block of series: likelihoods, coefficients and forecasts."""

from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from puckvalue.forecasting.arima.bfgs import BFGS_STATE_SHAPE
from puckvalue.forecasting.arima.block import SeriesBlock
from puckvalue.forecasting.arima.kernels import filter_rows, fit_rows
from puckvalue.forecasting.arima.likelihood import WORKSPACE_SHAPE
from puckvalue.forecasting.intervals import PredictionInterval
from puckvalue.forecasting.panel import Span
from puckvalue.stats.arrays import BooleanArray, FloatArray, IntegerArray


class Order(NamedTuple):
    p: int
    d: int
    q: int
    has_constant: bool

    @property
    def coefficient_count(self) -> int:
        return self.p + self.q + self.has_constant


class Estimates(NamedTuple):
    """`constant` is the mean, or the drift if d is 1. `forecasts` is laid out by `filter_rows`."""

    constant: FloatArray
    noise_variance: FloatArray
    ar: FloatArray
    forecasts: FloatArray


@dataclass(frozen=True)
class ArimaFit:
    """`log_likelihood` is +inf for a constant series, and -inf where the optimization failed."""

    block: SeriesBlock
    order: Order
    parameters: FloatArray
    log_likelihood: FloatArray

    def select_rows(self, rows: IntegerArray | BooleanArray) -> ArimaFit:
        return ArimaFit(
            self.block.select_rows(rows),
            self.order,
            self.parameters[rows],
            self.log_likelihood[rows],
        )

    def compute_criterion(self, name: str) -> FloatArray:
        """Return AIC, AICc or BIC, counting the noise variance as a parameter.

        AICc is infinite where its correction term has no degrees of freedom.
        """
        parameter_count = self.order.coefficient_count + 1
        sample_size = self.block.lengths - self.order.d
        if name == "bic":
            return parameter_count * np.log(sample_size) - 2 * self.log_likelihood
        aic = 2 * parameter_count - 2 * self.log_likelihood
        if name == "aic":
            return aic
        degrees_of_freedom = sample_size - parameter_count - 1
        correction = 2 * parameter_count * (parameter_count + 1) / np.maximum(degrees_of_freedom, 1)
        return np.where(degrees_of_freedom > 0, aic + correction, np.inf)

    def compute_estimates(self, horizon: int = 0) -> Estimates:
        """Return the estimates and `horizon` forecasts of the differenced, unscaled series."""
        p, d, q, has_constant = self.order
        block = self.block.compute_differences(d)
        values, centers, scales = block.standardize_rows(has_constant)
        summaries = np.empty((len(values), 2 + p))
        forecasts = np.empty((len(values), horizon, 2 + max(p, q)))
        buffers = summaries, forecasts, np.zeros(WORKSPACE_SHAPE)
        filter_rows(values, block.lengths, p, q, has_constant, self.parameters, *buffers)
        forecasts[:, :, 0] = centers[:, None] + scales[:, None] * forecasts[:, :, 0]
        degrees_of_freedom = block.lengths - self.order.coefficient_count
        variance = (
            summaries[:, 1]
            * scales**2
            / np.where(degrees_of_freedom > 0, degrees_of_freedom, np.nan)
        )
        return Estimates(centers + scales * summaries[:, 0], variance, summaries[:, 2:], forecasts)

    def compute_invertible_ma(self) -> tuple[NDArray[np.inexact], FloatArray]:
        """Return the MA inverse roots reflected into the unit circle, and the variance factor.

        With the noise variance multiplied by that factor, the reflection changes no forecast.
        """
        roots = compute_inverse_roots(-self.parameters[:, self.order.p :])
        squared_moduli = np.maximum(np.abs(roots), 1) ** 2
        return roots / squared_moduli, squared_moduli.prod(axis=1)

    def predict_spans(self, spans: list[Span]) -> list[PredictionInterval]:
        """Predict the mean of each span. The intervals ignore parameter uncertainty."""
        horizon = max(last for _, last in spans)
        estimates = self.compute_estimates(horizon)
        means = estimates.forecasts[:, :, 0]
        for d in reversed(range(self.order.d)):
            means = self.block.compute_differences(d).get_last_values()[:, None] + means.cumsum(1)
        variances = np.zeros((len(spans), len(means)))
        for step in range(horizon):
            response = self._compute_impulse_response(estimates, step, horizon)
            for variance, (first, last) in zip(variances, spans, strict=True):
                variance += (
                    response[first - 1 : last].mean(0) ** 2 * estimates.forecasts[:, step, 1]
                )
        return [
            PredictionInterval.from_normal(
                means[:, first - 1 : last].mean(axis=1),
                np.sqrt(variance * estimates.noise_variance),
            )
            for variance, (first, last) in zip(variances, spans, strict=True)
        ]

    def _compute_impulse_response(
        self, estimates: Estimates, step: int, horizon: int
    ) -> FloatArray:
        """Return the weights of the innovation at `step` in future values: (horizon, series)."""
        response = np.zeros((horizon, len(self.parameters)))
        response[step] = 1
        gains = estimates.forecasts[:, step, 2:].T
        for offset, index in enumerate(range(step + 1, horizon)):
            response[index] = (
                gains[offset]
                if offset < len(gains)
                else sum(ar * response[index - lag] for lag, ar in enumerate(estimates.ar.T, 1))
            )
        for _ in range(self.order.d):
            response = response.cumsum(axis=0)
        return response


def fit_order(block: SeriesBlock, order: Order, use_multistart: bool = False) -> ArimaFit:
    """Maximize the likelihood from white noise and, with `use_multistart`, from a grid point."""
    p, d, q, has_constant = order
    differences = block.compute_differences(d)
    values, _, scales = differences.standardize_rows(has_constant)
    lengths = differences.lengths
    parameters, losses = np.zeros((len(values), p + q)), np.empty(len(values))
    start_grid = _build_start_grid(p, q) if use_multistart and q else np.zeros((0, p + q))
    buffers = np.zeros(BFGS_STATE_SHAPE), np.zeros(WORKSPACE_SHAPE)
    fit_rows(values, lengths, p, q, has_constant, start_grid, parameters, losses, *buffers)
    # Restores the scale and the constant that `compute_negative_log_likelihood` omits.
    losses = (
        losses + np.log(np.where(scales > 0, scales, 1)) + np.log(2 * np.pi * np.e / lengths) / 2
    )
    return ArimaFit(block, order, parameters, np.where(scales > 0, -lengths * losses, np.inf))


def compute_inverse_roots(coefficients: FloatArray) -> NDArray[np.inexact]:
    """Return the inverse roots of 1 - c1 z - c2 z^2 - ..., for each row c of `coefficients`."""
    row_count, degree = coefficients.shape
    if degree < 2:
        return coefficients
    companion_matrices = np.tile(np.eye(degree, k=-1), (row_count, 1, 1))
    companion_matrices[:, 0] = coefficients
    return np.linalg.eigvals(companion_matrices)


@cache
def _build_start_grid(p: int, q: int) -> FloatArray:
    """Return a grid over the invertible region; short series mostly peak at its boundary."""
    ma_grid = (-0.95, -0.5, 0.5, 0.95)
    grid = product((-1, 0, 1) if p else (0,), ma_grid, ma_grid if q > 1 else (0,))
    return np.array(
        [[ar, *[0] * p][:p] + [ma_1 * (1 + ma_2), ma_2, *[0] * q][:q] for ar, ma_1, ma_2 in grid],
        dtype=np.float64,
    )
