"""The pooled forecaster: one ridge regression per position, fitted on all of its players.

A forecast is the positional mean plus a linear function of features that measure the player's
deviation from it: career average, recent form, rate times expected ice time, and inexperience. Each
feature is shrunk toward zero by a pseudo-count of games. A forward who averages 0.50 in 10 games,
where forwards average 0.30, has a career feature of (0.50 - 0.30) * 10 / (10 + 8) = 0.11.

A second regression predicts the absolute error. The interval is that scale times the 10th and 90th
percentiles of earlier standardized errors, so it has their skew. Coefficients and percentiles are
estimated on an `ExpandingWindow`, from earlier games only.
"""

import copy
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from puckvalue.forecasting.expanding_window import ExpandingWindow, compute_rounds
from puckvalue.forecasting.history import History, compute_history_sums, get_toi_seconds
from puckvalue.forecasting.intervals import NORMAL_MEAN_ABSOLUTE_ERROR, PredictionInterval
from puckvalue.forecasting.panel import Panel
from puckvalue.stats.arrays import BooleanArray, FloatArray, IntegerArray

# Pseudo-counts of average games. The regression combines a weakly and a strongly shrunk career
# average, which adapts the effective shrinkage to the metric's signal-to-noise ratio.
WEAK_PRIOR_GAMES = 8.0
STRONG_PRIOR_GAMES = 60.0
FORM_PRIOR_GAMES = 3.0
ROLE_PRIOR_GAMES = 0.3
# Prior means of the regression coefficients; zero for features not listed.
PRIOR_COEFFICIENTS = frozendict(career_weak_prior=0.5, career_strong_prior=0.35, form=0.1)
# Lower bound on a player's error scale, as a fraction of the position's prior error scale.
MIN_ERROR_SCALE_FRACTION = 0.15
# Prior fraction of one game's error variance that is due to uncertainty in the player's level.
PRIOR_LEVEL_VARIANCE_FRACTION = 0.05


@dataclass(frozen=True)
class Pool:
    """The panel `rows` of one position, and for each row the estimates from earlier rounds."""

    rows: IntegerArray
    # Of one game's value at this position.
    mean: FloatArray
    standard_deviation: FloatArray
    # The player's forecast minus `mean`.
    deviation_from_mean: FloatArray
    scale_features: list[FloatArray]
    # Whether all earlier values at this position are non-negative, and whether all are integers.
    is_nonnegative: BooleanArray
    is_integer: BooleanArray


class PooledForecaster:
    """Predict each row of `panel` from earlier rounds only.

    Rows whose `value` is null are excluded from training.
    """

    def __init__(self, panel: Panel) -> None:
        self.panel = panel
        self.forecast_round, self.observed_round = compute_rounds(panel.table)
        seconds = get_toi_seconds(panel.table)
        sums = compute_history_sums(panel, seconds)
        positions = panel.table["position"].fill_null("")
        self.pools = [
            self._fit_pool(np.flatnonzero((positions == position).to_numpy()), seconds, sums)
            for position in positions.unique().sort()
        ]

    def gather_field(self, field: str) -> FloatArray:
        """Return the `Pool` attribute named `field` for every row of the panel."""
        column = np.empty(len(self.forecast_round))
        for pool in self.pools:
            column[pool.rows] = getattr(pool, field)
        return column

    def predict(self, first: int = 1, last: int = 1) -> PredictionInterval:
        """Predict the mean of games `first` to `last`, where 1 is the row itself.

        Only the interval depends on the span. Coefficients fitted to a 20-game target would lag by
        20 rounds, and are less accurate than those fitted to the next game.
        """
        columns = np.empty((3, len(self.forecast_round)))
        for pool, window, errors, scale in self._iter_standardized_errors(first, last):
            offsets = scale * window.compute_tail_quantiles(errors)
            columns[:, pool.rows] = _build_interval(pool, offsets, is_single_game=first == last)
        return PredictionInterval(*columns)

    def compute_percentile_ranks(self, game_count: int) -> FloatArray:
        """Return the predictive CDF at the actual mean of `game_count` games from each row."""
        ranks = np.empty(len(self.forecast_round))
        for pool, window, errors, _ in self._iter_standardized_errors(1, game_count):
            ranks[pool.rows] = window.compute_percentile_ranks(errors)
        return ranks

    def _iter_standardized_errors(
        self, first: int, last: int
    ) -> Iterator[tuple[Pool, ExpandingWindow, FloatArray, FloatArray]]:
        """Yield each pool, its window, its errors over their predicted scale, and that scale."""
        target = self.panel.compute_future_means(first, last)
        observed_round = self.observed_round.take(np.arange(len(target)) + last - 1, mode="clip")
        # Noise variance falls as 1 / games, while the variance of the player's level does not.
        prior_scale = NORMAL_MEAN_ABSOLUTE_ERROR * np.sqrt(
            (1 - PRIOR_LEVEL_VARIANCE_FRACTION) / (last - first + 1) + PRIOR_LEVEL_VARIANCE_FRACTION
        )
        for pool in self.pools:
            errors = target[pool.rows] - pool.mean - pool.deviation_from_mean
            window = ExpandingWindow(
                self.forecast_round[pool.rows],
                observed_round[pool.rows],
                is_training_row=np.isfinite(errors) & (pool.standard_deviation > 0),
            )
            scale = np.maximum(
                window.predict_ridge(
                    pool.scale_features, np.abs(errors), [prior_scale, prior_scale / 2, 0, 0, 0]
                ),
                MIN_ERROR_SCALE_FRACTION * prior_scale * pool.standard_deviation,
            )
            yield pool, window, errors / np.where(scale > 0, scale, np.nan), scale

    def _fit_pool(self, rows: IntegerArray, seconds: FloatArray, sums: FloatArray) -> Pool:
        values, seconds = self.panel.values[rows], seconds[rows]
        history = History(*np.ascontiguousarray(sums.take(rows, axis=0).T))
        window = ExpandingWindow(
            self.forecast_round[rows], self.observed_round[rows], np.isfinite(values)
        )
        weighted = values * seconds
        # The same five sums as the career fields that lead `History`.
        pool_sums = window.compute_sums(
            np.ones(len(rows)), seconds, values, weighted, weighted * values
        )
        negative_count, fractional_count = window.compute_sums(values < 0, values != values.round())
        # While the window is empty, the player's own history replaces the pool's.
        has_training_rows = pool_sums[0] > 0
        games, total_seconds, value_sum, weighted_sum, weighted_square_sum = np.where(
            has_training_rows, pool_sums, history[: len(pool_sums)]
        )
        with np.errstate(divide="ignore", invalid="ignore"):
            mean, weighted_mean = value_sum / games, weighted_sum / total_seconds
            variance = np.maximum(weighted_square_sum / total_seconds - weighted_mean**2, 0)
            standard_deviation = np.sqrt(
                variance * np.where(games > 1, (games + 1) / (games - 1), np.nan)
            )
            features, scale_features = _compute_features(
                history,
                mean,
                weighted_mean,
                total_seconds / games,
                np.nan_to_num(standard_deviation),
            )
        deviation_from_mean = copy.replace(
            window, is_training_row=window.is_training_row & (standard_deviation > 0)
        ).predict_ridge(
            list(features.values()),
            values - mean,
            [PRIOR_COEFFICIENTS.get(name, 0) for name in features],
        )
        return Pool(
            rows,
            mean,
            standard_deviation,
            deviation_from_mean,
            [*scale_features, deviation_from_mean],
            is_nonnegative=has_training_rows & (negative_count == 0),
            is_integer=has_training_rows & (fractional_count == 0),
        )


def _compute_features(
    history: History,
    mean: FloatArray,
    weighted_mean: FloatArray,
    mean_seconds: FloatArray,
    standard_deviation: FloatArray,
) -> tuple[dict[str, FloatArray], list[FloatArray]]:
    """Return the features of the level and error-scale regressions, in the metric's units.

    The arguments after `history` are the pool's per-game statistics.
    """

    def compute_relative_toi(seconds: FloatArray, games: FloatArray) -> FloatArray:
        return (seconds / mean_seconds + ROLE_PRIOR_GAMES) / (games + ROLE_PRIOR_GAMES)

    # Weighting by ice time keeps a three-second appearance from dominating a per-hour metric.
    excess = history.weighted_sum - weighted_mean * history.seconds
    form_excess = history.form_weighted_sum - weighted_mean * history.form_seconds
    effective_games = history.seconds / mean_seconds
    relative_toi = compute_relative_toi(history.role_seconds, history.role_games)
    features = {
        "career_weak_prior": excess / (history.seconds + WEAK_PRIOR_GAMES * mean_seconds),
        "career_strong_prior": excess / (history.seconds + STRONG_PRIOR_GAMES * mean_seconds),
        "form": form_excess / (history.form_seconds + FORM_PRIOR_GAMES * mean_seconds),
        "rate": relative_toi
        * (history.value_sum - mean * effective_games)
        / (effective_games + 2 * WEAK_PRIOR_GAMES),
        "role": standard_deviation * (relative_toi - 1),
        "role_change": standard_deviation
        * (relative_toi - compute_relative_toi(history.form_seconds, history.form_games)),
        "inexperience": standard_deviation / (1 + history.games / WEAK_PRIOR_GAMES),
        "intercept": standard_deviation,
    }
    centered_square_sum = np.maximum(
        history.weighted_square_sum - history.weighted_sum**2 / np.maximum(history.seconds, 1e-9), 0
    )
    player_standard_deviation = np.sqrt(
        (centered_square_sum / mean_seconds + WEAK_PRIOR_GAMES * standard_deviation**2)
        / (effective_games + WEAK_PRIOR_GAMES)
    )
    return features, [
        standard_deviation,
        player_standard_deviation - standard_deviation,
        features["role"],
        features["inexperience"],
    ]


def _build_interval(pool: Pool, offsets: FloatArray, is_single_game: bool) -> PredictionInterval:
    """Add the lower and upper `offsets` to the forecast, within the metric's observed support."""
    forecast = pool.mean + pool.deviation_from_mean
    bounds = forecast + offsets
    # Adding 0.0 converts -0.0 to 0.0.
    bounds = np.where(pool.is_integer & is_single_game, np.round(bounds) + 0.0, bounds)
    columns = np.vstack([forecast, bounds])
    forecast, low, high = np.where(pool.is_nonnegative, np.maximum(columns, 0), columns)
    return PredictionInterval(forecast, np.minimum(low, forecast), np.maximum(high, forecast))
