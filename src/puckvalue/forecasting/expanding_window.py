"""Expanding-window estimation, refitted for every round of games.

A round is a (season, game number) pair. Each row is forecast in its `forecast_round` and observed
in an `observed_round` that is the same or later. A forecast uses only rows observed in earlier
rounds: that of game 12 uses sums over games 1 to 11, and is invariant to game 12 onward. Every
estimator here depends on cumulative sums by round, so all rounds cost little more than one fit.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

import numpy as np
import polars as pl

from puckvalue.forecasting.intervals import NORMAL_MEAN_ABSOLUTE_ERROR, TAIL_PROBABILITY
from puckvalue.stats.arrays import BooleanArray, FloatArray, IntegerArray

# Weight decay per round, which tracks league-wide change: a half-life of about 2.5 seasons.
ROUND_DECAY = 0.9966
# Pseudo-counts, in rows, of the prior coefficients and of the normal prior on the error histogram.
COEFFICIENT_PRIOR_ROWS = 200.0
HISTOGRAM_PRIOR_ROWS = 30.0

# Histogram bins for standardized errors, whose unit is the expected absolute error.
_BIN_WIDTH = 0.05
_BIN_EDGES = np.arange(-120, 161) * _BIN_WIDTH
_NORMAL_BIN_PROBABILITIES = np.diff(
    [NormalDist(0, 1 / NORMAL_MEAN_ABSOLUTE_ERROR).cdf(edge) for edge in _BIN_EDGES]
)
_BIN_COUNT = len(_NORMAL_BIN_PROBABILITIES)


def compute_rounds(table: pl.DataFrame) -> tuple[IntegerArray, IntegerArray]:
    """Return each row's `forecast_round` and `observed_round`.

    Teams reach a game number on different dates. If `date` is complete, a game is observed in the
    highest round that any team has reached by its date, so training rows precede by date as well.
    """
    forecast_round = _compute_dense_ranks(table["season"], table["game_number"])
    if "date" not in table or table["date"].has_nulls():
        return forecast_round, forecast_round
    day_index = _compute_dense_ranks(table["season"], table["date"].to_physical())
    max_round_by_day = np.zeros(day_index.max() + 1, np.int64)
    np.maximum.at(max_round_by_day, day_index, forecast_round)
    return forecast_round, np.maximum.accumulate(max_round_by_day)[day_index]


def _compute_dense_ranks(seasons: pl.Series, offsets: pl.Series) -> IntegerArray:
    """Return the zero-based dense rank of each (season, offset) pair."""
    season, offset = (column.cast(pl.Float64).to_numpy() for column in (seasons, offsets))
    time_key = pl.Series((season - season.min()) * (np.ptp(offset) + 1) + offset)
    return time_key.unique().sort().search_sorted(time_key).to_numpy().astype(np.int64)


@dataclass(frozen=True)
class ExpandingWindow:
    """A row's window holds the training rows observed before its `forecast_round`."""

    forecast_round: IntegerArray
    observed_round: IntegerArray
    is_training_row: BooleanArray

    def compute_sums(self, *columns: FloatArray | BooleanArray) -> list[FloatArray]:
        """Return the decayed sum of each of `columns` over each row's window."""
        by_round = [
            np.bincount(self._training_rounds, column[self.is_training_row], self._round_count)
            for column in columns
        ]
        return [sums[self.forecast_round] for sums in _accumulate_rounds(np.stack(by_round, 1)).T]

    def predict_ridge(
        self, features: list[FloatArray], target: FloatArray, prior_coefficients: list[float]
    ) -> FloatArray:
        """Predict each row by ridge regression on its window, shrunk to `prior_coefficients`."""
        prior_prediction = _combine_features(features, prior_coefficients)
        products, counts = self._compute_cross_products([*features, target - prior_prediction])
        # Scaling each feature by its root mean square makes the penalty scale-invariant.
        squares = np.einsum("rii->ri", products)[:, :-1]
        scales = np.sqrt(np.where(squares > 0, squares / np.maximum(counts, 1e-9)[:, None], np.inf))
        gram_matrix = products[:, :-1, :-1] / scales[:, :, None] / scales[:, None, :]
        gram_matrix += COEFFICIENT_PRIOR_ROWS * np.eye(len(features))
        right_hand_side = (products[:, :-1, -1] / scales)[..., None]
        updates = np.linalg.solve(gram_matrix, right_hand_side)[..., 0] / scales
        return prior_prediction + _combine_features(
            features, (update[self.forecast_round] for update in updates.T)
        )

    def compute_tail_quantiles(self, errors: FloatArray) -> FloatArray:
        """Return the 10th and 90th percentiles of standardized `errors`, of shape (2, rows)."""
        histograms = self._compute_histograms(errors)
        return np.stack(
            [
                _interpolate_quantile(histograms, probability)[self.forecast_round]
                for probability in (TAIL_PROBABILITY, 1 - TAIL_PROBABILITY)
            ]
        )

    def compute_percentile_ranks(self, errors: FloatArray) -> FloatArray:
        """Return each row's percentile rank among the standardized `errors` of its window."""
        histograms, bins = self._compute_histograms(errors), _assign_bins(np.nan_to_num(errors))
        cumulative, rounds = histograms.cumsum(axis=1), self.forecast_round
        ranks = (cumulative - histograms / 2)[rounds, bins] / cumulative[rounds, -1]
        return np.where(np.isnan(errors), np.nan, ranks)

    @cached_property
    def _training_rounds(self) -> IntegerArray:
        return self.observed_round[self.is_training_row]

    @cached_property
    def _round_count(self) -> int:
        return int(max(self.forecast_round.max(), self.observed_round.max())) + 1

    def _compute_histograms(self, errors: FloatArray) -> FloatArray:
        """Return each round's histogram of earlier `errors`, plus the normal prior."""
        cells = self._training_rounds * _BIN_COUNT + _assign_bins(errors[self.is_training_row])
        counts = np.bincount(cells, minlength=self._round_count * _BIN_COUNT).reshape(
            -1, _BIN_COUNT
        )
        return _accumulate_rounds(counts) + HISTOGRAM_PRIOR_ROWS * _NORMAL_BIN_PROBABILITIES

    def _compute_cross_products(self, columns: list[FloatArray]) -> tuple[FloatArray, FloatArray]:
        """Return each round's cross-product matrix of `columns` and row count, over its window."""
        # NumPy uses radix sort for integer types of at most 16 bits.
        sort_keys = self._training_rounds.astype(np.min_scalar_type(self._round_count))
        rows = np.flatnonzero(self.is_training_row)[np.argsort(sort_keys, kind="stable")]
        counts = np.bincount(self._training_rounds, minlength=self._round_count)
        blocks = np.split(np.stack([column[rows] for column in columns]), np.cumsum(counts)[:-1], 1)
        products = np.stack([block @ block.T for block in blocks])
        return _accumulate_rounds(products), _accumulate_rounds(counts)


def _combine_features(
    features: list[FloatArray], coefficients: Iterable[FloatArray | float]
) -> FloatArray:
    terms = zip(features, coefficients, strict=True)
    return np.asarray(sum(feature * coefficient for feature, coefficient in terms))


def _accumulate_rounds(by_round: FloatArray | IntegerArray) -> FloatArray:
    """Return the exclusive cumulative sum along axis 0, decayed by `ROUND_DECAY` per round."""
    sums = np.zeros(by_round.shape)
    for index in range(1, len(sums)):
        sums[index] = sums[index - 1] * ROUND_DECAY + by_round[index - 1]
    return sums


def _assign_bins(errors: FloatArray) -> IntegerArray:
    return np.clip((errors - _BIN_EDGES[0]) / _BIN_WIDTH, 0, _BIN_COUNT - 1).astype(np.int64)


def _interpolate_quantile(histograms: FloatArray, probability: float) -> FloatArray:
    cumulative = histograms.cumsum(axis=1)
    target_count, rounds = probability * cumulative[:, -1], np.arange(len(histograms))
    bins = (cumulative < target_count[:, None]).sum(axis=1)
    excess_count = cumulative[rounds, bins] - target_count
    return _BIN_EDGES[bins + 1] - _BIN_WIDTH * excess_count / histograms[rounds, bins]
