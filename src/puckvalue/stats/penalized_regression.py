"""Two nonlinear regressions with a ridge penalty toward prior coefficients, and a kernel basis."""

import numpy as np
lazy from scipy.optimize import minimize
lazy from scipy.special import expit, log_softmax, ndtri

from puckvalue.stats.arrays import FloatArray, IntegerArray

ITERATION_COUNT = 15
STEP_SIZE = 0.9


def compute_softplus(values: FloatArray) -> FloatArray:
    """Return log(1 + exp(values))."""
    return np.logaddexp(0, values)


def fit_softplus_median(
    design: FloatArray,
    target: FloatArray,
    offset: FloatArray | float,
    prior_mean: FloatArray,
    ridge_penalty: float,
    smoothing: float,
) -> FloatArray:
    """Return `b` such that `softplus(offset + design @ b)` is the median of a positive `target`.

    The loss is the pseudo-Huber `sqrt(residual^2 + smoothing^2)`, minimised by iteratively
    reweighted Gauss-Newton steps.
    """
    coefficients = prior_mean.copy()
    for _ in range(ITERATION_COUNT):
        linear_predictor = offset + design @ coefficients
        prediction = compute_softplus(linear_predictor)
        residuals = target - prediction
        jacobian = design * expit(linear_predictor)[:, None]
        # Residuals grow with the prediction, so the largest targets get slightly less weight.
        weights = 1 / (np.hypot(residuals, smoothing) * (prediction + 0.5) ** 0.25)
        hessian = jacobian.T @ (jacobian * weights[:, None])
        hessian += ridge_penalty * np.eye(len(coefficients))
        gradient = ridge_penalty * (coefficients - prior_mean) - jacobian.T @ (weights * residuals)
        coefficients -= STEP_SIZE * np.linalg.solve(hessian, gradient)
    return coefficients


def fit_multinomial(
    design: FloatArray,
    labels: IntegerArray,
    class_basis: FloatArray,
    prior_mean: FloatArray,
    ridge_penalty: float,
) -> FloatArray:
    """Return `B` such that `softmax(design @ B @ class_basis)` is each class's probability.

    `class_basis` has shape `(rank, class_count)`, and `prior_mean` `(feature_count, rank)`.
    """
    indicators = np.eye(class_basis.shape[1])[labels]

    def compute_loss_gradient(values: FloatArray) -> tuple[float, FloatArray]:
        coefficients = values.reshape(prior_mean.shape)
        log_probabilities = log_softmax(design @ coefficients @ class_basis, axis=1)
        deviation = coefficients - prior_mean
        loss = ridge_penalty / 2 * (deviation**2).sum() - (indicators * log_probabilities).sum()
        gradient = design.T @ ((np.exp(log_probabilities) - indicators) @ class_basis.T)
        return loss, (gradient + ridge_penalty * deviation).ravel()

    result = minimize(compute_loss_gradient, prior_mean.ravel(), jac=True, method="L-BFGS-B")
    return result.x.reshape(prior_mean.shape)


def compute_fourier_features(features: FloatArray, frequency_count: int) -> FloatArray:
    """Return a basis whose inner product approximates the kernel `exp(-|x - y|^2 / 2)`.

    See Rahimi and Recht (2007), "Random Features for Large-Scale Kernel Machines". The frequencies
    are a Kronecker sequence, not a generator's draws, so stored coefficients stay valid.
    """
    dimension = features.shape[1]
    candidates = range(2, max(dimension**2, 4))
    primes = [n for n in candidates if all(n % divisor for divisor in range(2, n))][:dimension]
    frequencies = ndtri(np.outer(np.sqrt(primes), np.arange(1, frequency_count + 1)) % 1)
    phases = features @ frequencies
    return np.hstack([np.cos(phases), np.sin(phases)]) / np.sqrt(frequency_count)
