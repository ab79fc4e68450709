"""BFGS on the ARMA likelihood, with forward-difference gradients and Armijo backtracking.

The call overhead of a library optimizer exceeds the cost of a whole five-game fit here.
"""

import math

from puckvalue.forecasting.arima.likelihood import compute_negative_log_likelihood
from puckvalue.forecasting.arima.specification import MAX_ARMA_ORDER
from puckvalue.stats.arrays import FloatArray
from puckvalue.stats.kernels import compile_kernel

# Row indices of the optimizer's `state`. In the usual notation STEP is s, GRADIENT_CHANGE is y and
# SCALED_CHANGE is Hy. The inverse Hessian H occupies the rows from INVERSE_HESSIAN on.
PARAMETERS, TRIAL, GRADIENT, GRADIENT_CHANGE, STEP, SCALED_CHANGE, INVERSE_HESSIAN = range(7)
BFGS_STATE_SHAPE = (INVERSE_HESSIAN + 2 * MAX_ARMA_ORDER, 2 * MAX_ARMA_ORDER)

MAX_ITERATIONS = 200
FINITE_DIFFERENCE_STEP = 1e-7
# A longer step can cross into the basin of another local optimum.
MAX_STEP_NORM = 0.1
# Convergence tolerance on the first-order decrease of the loss.
MIN_PREDICTED_DECREASE = 1e-10
ARMIJO_CONSTANT = 1e-4
BACKTRACKING_FACTOR = 0.3


@compile_kernel
def minimize_bfgs(
    state: FloatArray, p: int, q: int, has_mean: bool, series: FloatArray, workspace: FloatArray
) -> float:
    """Move `state[PARAMETERS]` to a local minimum of the negative log likelihood; return that."""
    size, parameters, trial = p + q, state[PARAMETERS], state[TRIAL]
    loss = compute_negative_log_likelihood(parameters, p, q, has_mean, series, workspace)
    for i in range(size):
        state[GRADIENT, i] = state[STEP, i] = 0.0
        for j in range(size):
            state[INVERSE_HESSIAN + i, j] = 1.0 if i == j else 0.0
    for _ in range(MAX_ITERATIONS):
        for i in range(size):
            original = parameters[i]
            parameters[i] = original + FINITE_DIFFERENCE_STEP
            derivative = (
                compute_negative_log_likelihood(parameters, p, q, has_mean, series, workspace)
                - loss
            ) / FINITE_DIFFERENCE_STEP
            parameters[i] = original
            state[GRADIENT_CHANGE, i], state[GRADIENT, i] = (
                derivative - state[GRADIENT, i],
                derivative,
            )
        _update_inverse_hessian(state, size)
        predicted_decrease, trial_loss = _compute_search_direction(state, size), loss
        while MIN_PREDICTED_DECREASE < predicted_decrease < math.inf:
            for i in range(size):
                trial[i] = parameters[i] + state[STEP, i]
            trial_loss = compute_negative_log_likelihood(trial, p, q, has_mean, series, workspace)
            if trial_loss < loss - ARMIJO_CONSTANT * predicted_decrease:
                break
            predicted_decrease, trial_loss = BACKTRACKING_FACTOR * predicted_decrease, loss
            for i in range(size):
                state[STEP, i] *= BACKTRACKING_FACTOR
        if trial_loss == loss:
            break
        loss = trial_loss
        for i in range(size):
            parameters[i] = trial[i]
    return loss


@compile_kernel
def _compute_search_direction(state: FloatArray, size: int) -> float:
    """Set `state[STEP]` to -Hg, clipped to `MAX_STEP_NORM`; return the first-order decrease."""
    predicted_decrease = squared_norm = 0.0
    for i in range(size):
        step = 0.0
        for j in range(size):
            step -= state[INVERSE_HESSIAN + i, j] * state[GRADIENT, j]
        state[STEP, i] = step
        predicted_decrease -= step * state[GRADIENT, i]
        squared_norm += step * step
    scale = MAX_STEP_NORM / math.sqrt(squared_norm) if squared_norm > MAX_STEP_NORM**2 else 1.0
    for i in range(size):
        state[STEP, i] *= scale
    return predicted_decrease * scale


@compile_kernel
def _update_inverse_hessian(state: FloatArray, size: int) -> None:
    """Apply H += (ss'(1 + y'Hy / s'y) - s(Hy)' - (Hy)s') / s'y."""
    curvature = quadratic_form = 0.0  # s'y and y'Hy
    for i in range(size):
        scaled_change = 0.0
        for j in range(size):
            scaled_change += state[INVERSE_HESSIAN + i, j] * state[GRADIENT_CHANGE, j]
        state[SCALED_CHANGE, i] = scaled_change
        curvature += state[STEP, i] * state[GRADIENT_CHANGE, i]
        quadratic_form += scaled_change * state[GRADIENT_CHANGE, i]
    for i in range(size):
        for j in range(size):
            if curvature > 0.0:
                step_term = state[STEP, i] * state[STEP, j] * (1.0 + quadratic_form / curvature)
                cross_term = (
                    state[STEP, i] * state[SCALED_CHANGE, j]
                    + state[SCALED_CHANGE, i] * state[STEP, j]
                )
                state[INVERSE_HESSIAN + i, j] += (step_term - cross_term) / curvature
            elif curvature < 0.0:
                # The loss is concave along the last step, so the next step is doubled.
                state[INVERSE_HESSIAN + i, j] *= 2.0
