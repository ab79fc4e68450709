import numpy as np
import pytest

from puckvalue.stats.arrays import compact_indices
from puckvalue.stats.indicators import IndicatorMatrix

COLUMNS = np.array([[0, 2, -1], [3, 2, 1], [-1, -1, -1], [-2, 0, 3]])
DENSE = np.array([[1, 0, 1, 0, 0], [0, 1, 1, 1, 0], [0, 0, 0, 0, 0], [1, 0, 0, 1, 0]])


@pytest.mark.parametrize("shape", [(), (3,)])
def test_indicator_matrix_products_equal_dense_products(shape):
    rng, matrix = np.random.default_rng(0), IndicatorMatrix(COLUMNS, 5)
    by_row, by_column = rng.normal(size=(4, *shape)), rng.normal(size=(5, *shape))
    assert matrix.sum_by_row(by_column) == pytest.approx(DENSE @ by_column)
    assert matrix.sum_by_column(by_row) == pytest.approx(DENSE.T @ by_row)


def test_indicator_matrix_gram_equals_dense_gram():
    weights = np.array([0.5, 2.0, 7.0, 3.0])
    expected = DENSE.T @ np.diag(weights) @ DENSE
    assert IndicatorMatrix(COLUMNS, 5).compute_gram(weights) == pytest.approx(expected)


def test_compact_indices_equals_numpy_unique():
    indices = np.random.default_rng(0).integers(100, size=60)
    np.testing.assert_equal(
        compact_indices(indices, 100), tuple(np.unique(indices, return_inverse=True))
    )
