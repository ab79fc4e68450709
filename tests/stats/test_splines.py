import numpy as np
import polars as pl
import pytest
from scipy.optimize import minimize

from puckvalue.stats import splines
from puckvalue.stats.splines import SplineTerm


def test_build_design_matrix_grouped_term_interpolates_clamps_and_skips_nulls():
    table = pl.DataFrame({"x": [13, 5, 99, None, 13], "level": [0, 0, 1, 1, None]})
    term = SplineTerm("x by level", pl.col("x"), (10, 20), pl.col("level"), 2)
    expected = [[0.7, 0.3, 0, 0], [1, 0, 0, 0], [0, 0, 0, 1], [0, 0, 0, 0], [0, 0, 0, 0]]
    design = splines.build_design_matrix([term], table).toarray()
    assert design == pytest.approx(np.array(expected))


def test_build_penalty_matrix_quadratic_form_matches_the_gaussian_prior():
    terms = [
        SplineTerm("intercept", coefficient_scale=2),
        SplineTerm("x", knots=(0, 1), coefficient_scale=1, difference_scale=0.5),
    ]
    coefficients = np.array([4, 1, 3])
    expected = (4 / 2) ** 2 + 1**2 + 3**2 + ((3 - 1) / 0.5) ** 2
    penalty = splines.build_penalty_matrix(terms)
    assert coefficients @ penalty @ coefficients == pytest.approx(expected)


@pytest.mark.parametrize("hessian_sample_size", [100, 100_000])
def test_fit_logistic_regression_sampled_or_exact_hessian_reaches_the_minimum(
    hessian_sample_size, monkeypatch
):
    monkeypatch.setattr(splines, "HESSIAN_SAMPLE_SIZE", hessian_sample_size)
    generator = np.random.default_rng(0)
    design, offset, penalty = generator.normal(size=(2000, 3)), -1.0, np.diag([1, 10, 100])
    labels = 1.0 * (generator.logistic(size=2000) < offset + design @ [1, -0.5, 2])

    def compute_loss(coefficients):
        log_odds = offset + design @ coefficients
        log_loss = np.logaddexp(0, log_odds).sum() - labels @ log_odds
        return log_loss + coefficients @ penalty @ coefficients / 2

    fitted = splines.fit_logistic_regression(design, labels, penalty, offset)
    assert compute_loss(fitted) == pytest.approx(minimize(compute_loss, np.zeros(3)).fun, abs=0.05)


@pytest.mark.filterwarnings("error")
def test_compute_sigmoid_extreme_log_odds_does_not_overflow():
    assert splines.compute_sigmoid(np.array([-1e4, 0, 1e4])) == pytest.approx([0, 0.5, 1])
