import numpy as np
import pytest
from scipy.special import softmax

from puckvalue.stats.penalized_regression import (
    compute_fourier_features,
    compute_softplus,
    fit_multinomial,
    fit_softplus_median,
)


def test_fit_softplus_median_outliers_leave_coefficients_unchanged():
    design = np.column_stack([np.ones(400), np.random.default_rng(0).normal(size=400)])
    target = compute_softplus(design @ [1, 2])
    target[::20] += 50
    actual = fit_softplus_median(design, target, 0, np.zeros(2), 1e-3, 0.01)
    assert actual == pytest.approx([1, 2], abs=0.02)


def test_fit_multinomial_large_sample_recovers_coefficients():
    generator = np.random.default_rng(0)
    design, basis = generator.normal(size=(4000, 2)), np.array([[0.0, 1, 2]])
    expected = np.array([[1.0], [-0.5]])
    labels = generator.multinomial(1, softmax(design @ expected @ basis, axis=1)).argmax(axis=1)
    actual = fit_multinomial(design, labels, basis, np.zeros((2, 1)), 1)
    assert actual == pytest.approx(expected, abs=0.08)


def test_compute_fourier_features_inner_product_approximates_kernel():
    points = np.random.default_rng(0).normal(size=(10, 4)) / 2
    basis = compute_fourier_features(points, 2000)
    expected = np.exp(-((points[:, None] - points) ** 2).sum(axis=2) / 2)
    assert basis @ basis.T == pytest.approx(expected, abs=0.03)
