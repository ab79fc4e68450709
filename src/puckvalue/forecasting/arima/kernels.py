"""Compiled loops over a block of series, where series i is `values[i, : lengths[i]]`."""

import math

from puckvalue.forecasting.arima.bfgs import PARAMETERS, minimize_bfgs
from puckvalue.forecasting.arima.likelihood import (
    AR,
    GAIN,
    MEAN,
    NEXT_VARIANCE,
    ONES_STATE,
    RESULT,
    STATE,
    SUM_OF_SQUARES,
    compute_negative_log_likelihood,
    update_filter,
)
from puckvalue.stats.arrays import FloatArray, IntegerArray
from puckvalue.stats.kernels import compile_kernel


@compile_kernel
def fit_rows(
    values: FloatArray,
    lengths: IntegerArray,
    p: int,
    q: int,
    has_mean: bool,
    start_grid: FloatArray,
    parameters: FloatArray,
    losses: FloatArray,
    bfgs_state: FloatArray,
    workspace: FloatArray,
) -> None:
    """Run BFGS from each row of `parameters` and from the best point of `start_grid`, if any.

    The better optimum is written to `parameters`, and its negative log likelihood to `losses`.
    """
    for row in range(len(values)):
        series = values[row, : lengths[row]]
        best_loss, best_index = math.inf, -1
        for index in range(len(start_grid)):
            loss = compute_negative_log_likelihood(
                start_grid[index], p, q, has_mean, series, workspace
            )
            if loss < best_loss:
                best_loss, best_index = loss, index
        losses[row] = math.inf
        for attempt in range(1 if best_index < 0 else 2):
            for i in range(p + q):
                bfgs_state[PARAMETERS, i] = (
                    start_grid[best_index, i] if attempt else parameters[row, i]
                )
            loss = minimize_bfgs(bfgs_state, p, q, has_mean, series, workspace)
            if loss < losses[row] - 1e-8:
                losses[row] = loss
                for i in range(p + q):
                    parameters[row, i] = bfgs_state[PARAMETERS, i]


@compile_kernel
def filter_rows(
    values: FloatArray,
    lengths: IntegerArray,
    p: int,
    q: int,
    has_mean: bool,
    parameters: FloatArray,
    summaries: FloatArray,
    forecasts: FloatArray,
    workspace: FloatArray,
) -> None:
    """Run the Kalman filter through each series and `forecasts.shape[1]` steps beyond its end.

    `summaries[row]` receives the mean, the sum of squared standardized innovations and the AR
    coefficients. `forecasts[row, step]` receives the forecast, the innovation variance relative to
    the noise variance, and the Kalman gains: that innovation's weight in each following value.
    """
    state_size = p if p > q else q
    for row in range(len(values)):
        series = values[row, : lengths[row]]
        compute_negative_log_likelihood(parameters[row], p, q, has_mean, series, workspace)
        mean, variance = workspace[RESULT, MEAN], workspace[RESULT, NEXT_VARIANCE]
        summaries[row, 0], summaries[row, 1] = mean, workspace[RESULT, SUM_OF_SQUARES]
        for lag in range(p):
            summaries[row, 2 + lag] = workspace[AR, lag]
        for step in range(forecasts.shape[1]):
            forecasts[row, step, 0] = mean + workspace[STATE, 0] - mean * workspace[ONES_STATE, 0]
            forecasts[row, step, 1] = variance
            for lag in range(state_size):
                forecasts[row, step, 2 + lag] = workspace[GAIN, lag] / variance
            variance = update_filter(workspace, p, state_size, variance, 0.0, 0.0)
