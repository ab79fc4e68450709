"""The exact Gaussian likelihood of an ARMA(p, q) series, by prediction-error decomposition.

The one-step prediction errors (innovations) are independent, so the likelihood is a product of
normal densities, each with its own variance. For an MA(1) with coefficient 0.5, the first
prediction is 0 with variance 1.25; the second is 0.5 / 1.25 times the first value, with variance
1.25 * (1 - 0.4^2) = 1.05; and the variances converge to 1.

For a stationary series the Kalman filter's covariance has a rank-one update at each step, so two
vectors of length max(p, q) replace it: the Chandrasekhar recursions, initialized from the
autocovariances. The mean and the noise variance have closed forms given the coefficients and are
profiled out, which leaves p + q parameters to optimize.

`parameters` holds the inverse tanh of the p AR partial autocorrelations, which enforces
stationarity, and then the q MA coefficients. Those are unconstrained, because reflecting an MA root
across the unit circle leaves the likelihood unchanged.
"""

import math

from puckvalue.forecasting.arima.specification import MAX_ARMA_ORDER
from puckvalue.stats.arrays import FloatArray
from puckvalue.stats.kernels import compile_kernel

# Row indices of `workspace`. STATE holds the predictions of the next values, and ONES_STATE those
# for a series of ones, from which the generalized least-squares mean follows. GAIN is the Kalman
# gain times the innovation variance, and COVARIANCE_FACTOR is the vector of the rank-one update.
AR, MA, AR_AUTOCORRELATION, GAIN, COVARIANCE_FACTOR, STATE, ONES_STATE, RESULT = range(8)
WORKSPACE_SHAPE = (8, 2 * MAX_ARMA_ORDER + 2)
# Column indices of the RESULT row.
MEAN, SUM_OF_SQUARES, NEXT_VARIANCE = range(3)
# Bounds each partial autocorrelation by tanh(7), which keeps the AR part strictly stationary.
MAX_AR_PARAMETER = 7.0


@compile_kernel
def compute_negative_log_likelihood(
    parameters: FloatArray,
    p: int,
    q: int,
    has_mean: bool,
    series: FloatArray,
    workspace: FloatArray,
) -> float:
    """Return the value per observation, up to a constant. `workspace` keeps the final state."""
    state_size = p if p > q else q
    variance = _initialize_filter(parameters, p, q, state_size, workspace)
    series_squares = cross_products = ones_squares = log_determinant = 0.0
    variance_product = 1.0
    for index in range(len(series)):
        innovation = series[index] - workspace[STATE, 0]
        ones_innovation, precision = 1.0 - workspace[ONES_STATE, 0], 1.0 / variance
        series_squares += innovation * innovation * precision
        cross_products += innovation * ones_innovation * precision
        ones_squares += ones_innovation * ones_innovation * precision
        # The logarithm is deferred until the product nears overflow.
        variance_product *= variance
        if variance_product > 1e100:
            log_determinant, variance_product = log_determinant + math.log(variance_product), 1.0
        variance = update_filter(
            workspace, p, state_size, variance, innovation * precision, ones_innovation * precision
        )
    workspace[RESULT, MEAN] = mean = cross_products / ones_squares if has_mean else 0.0
    workspace[RESULT, SUM_OF_SQUARES] = squares = series_squares - mean * cross_products
    workspace[RESULT, NEXT_VARIANCE] = variance
    if not (squares > 0.0 and variance > 0.0):
        return math.inf
    return 0.5 * (math.log(squares) + (log_determinant + math.log(variance_product)) / len(series))


@compile_kernel
def update_filter(
    workspace: FloatArray,
    p: int,
    state_size: int,
    variance: float,
    scaled_innovation: float,
    scaled_ones_innovation: float,
) -> float:
    """Advance one step and return the next variance. The innovations are divided by `variance`."""
    state = ones_state = factor = 0.0
    for lag in range(p):
        state += workspace[AR, lag] * workspace[STATE, state_size - 1 - lag]
        ones_state += workspace[AR, lag] * workspace[ONES_STATE, state_size - 1 - lag]
        factor += workspace[AR, lag] * workspace[COVARIANCE_FACTOR, state_size - 1 - lag]
    workspace[STATE, state_size], workspace[ONES_STATE, state_size] = state, ones_state
    workspace[COVARIANCE_FACTOR, state_size] = factor
    partial_correlation = workspace[COVARIANCE_FACTOR, 0] / variance
    for i in range(state_size):
        gain, factor = workspace[GAIN, i], workspace[COVARIANCE_FACTOR, i + 1]
        workspace[STATE, i] = workspace[STATE, i + 1] + gain * scaled_innovation
        workspace[ONES_STATE, i] = workspace[ONES_STATE, i + 1] + gain * scaled_ones_innovation
        workspace[GAIN, i] = gain - partial_correlation * factor
        workspace[COVARIANCE_FACTOR, i] = factor - partial_correlation * gain
    return variance * (1.0 - partial_correlation * partial_correlation)


@compile_kernel
def _initialize_filter(
    parameters: FloatArray, p: int, q: int, state_size: int, workspace: FloatArray
) -> float:
    """Set the filter to the stationary distribution, and return the variance of the process."""
    ar_variance = _compute_ar_moments(parameters, p, state_size + q, workspace)
    workspace[MA, 0] = 1.0
    for lag in range(q):
        workspace[MA, lag + 1] = parameters[p + lag]
    autocovariance = 0.0
    for lag in range(state_size, -1, -1):
        # At this point `autocovariance` is that of `lag + 1`.
        workspace[GAIN, lag] = workspace[COVARIANCE_FACTOR, lag] = autocovariance
        workspace[STATE, lag] = workspace[ONES_STATE, lag] = autocovariance = 0.0
        for i in range(q + 1):
            for j in range(q + 1):
                autocovariance += (
                    workspace[MA, i]
                    * workspace[MA, j]
                    * workspace[AR_AUTOCORRELATION, abs(lag + i - j)]
                )
        autocovariance *= ar_variance
    return autocovariance


@compile_kernel
def _compute_ar_moments(
    parameters: FloatArray, p: int, max_lag: int, workspace: FloatArray
) -> float:
    """Fill the AR and AR_AUTOCORRELATION rows by Durbin-Levinson; return the AR part's variance."""
    workspace[AR_AUTOCORRELATION, 0] = residual_fraction = 1.0
    for order in range(max_lag):
        correlation = 0.0
        for lag in range(order if order < p else p):
            correlation += workspace[AR, lag] * workspace[AR_AUTOCORRELATION, order - lag]
        if order < p:
            parameter = parameters[order]
            partial_correlation = math.tanh(
                parameter
                if abs(parameter) < MAX_AR_PARAMETER
                else math.copysign(MAX_AR_PARAMETER, parameter)
            )
            correlation += partial_correlation * residual_fraction
            residual_fraction *= 1.0 - partial_correlation * partial_correlation
            for lag in range((order + 1) // 2):
                forward, backward = workspace[AR, lag], workspace[AR, order - 1 - lag]
                workspace[AR, lag], workspace[AR, order - 1 - lag] = (
                    forward - partial_correlation * backward,
                    backward - partial_correlation * forward,
                )
            workspace[AR, order] = partial_correlation
        workspace[AR_AUTOCORRELATION, order + 1] = correlation
    return 1.0 / residual_fraction
