import numpy as np
import pytest
from scipy.sparse import csr_array

from puckvalue.stats.coordinate_descent import solve_sparse_ridge
from puckvalue.stats.ridge import compute_variance_fractions, solve_ridge


def test_solve_ridge_one_coefficient_is_precision_weighted_mean():
    solution = solve_ridge(
        np.array([[3.0]]), np.array([[6.0]]), np.array([1.0]), np.array([[10.0]])
    )
    assert solution.item() == pytest.approx((3 * 2 + 1 * 10) / 4)


def test_solve_sparse_ridge_equals_direct_solution():
    random = np.random.default_rng(0)
    design = random.binomial(1, 0.2, (200, 30)).astype(float)
    gram, moments = design.T @ design, design.T @ random.normal(size=(200, 3))
    penalty = random.uniform(1, 5, 30)
    solution = solve_sparse_ridge(csr_array(gram), moments, penalty, np.zeros((30, 3)), 1e-12)
    assert solution == pytest.approx(solve_ridge(gram, moments, penalty))


def test_compute_variance_fractions_independent_coefficients_follow_their_exposure():
    fractions = compute_variance_fractions(np.diag([0.0, 2.0, 6.0]), np.full(3, 2.0))
    assert fractions == pytest.approx([1, 0.5, 0.25])


def test_compute_variance_fractions_correlated_coefficients_equal_matrix_inverse():
    design, penalty = np.random.default_rng(0).random((40, 12)), np.linspace(1, 3, 12)
    expected = penalty * np.linalg.inv(design.T @ design + np.diag(penalty)).diagonal()
    assert compute_variance_fractions(design.T @ design, penalty) == pytest.approx(expected)
