"""Significance tests for streaks: of each player's latest games, and of league-wide persistence."""

from statistics import NormalDist

import numpy as np
import polars as pl

from puckvalue.forecasting.intervals import PredictionInterval
from puckvalue.forecasting.panel import Panel, build_played_panel, validate_horizon
from puckvalue.forecasting.pooled import PooledForecaster
from puckvalue.schema.frames import FrameLike
from puckvalue.stats.arrays import FloatArray

# The one-sided tail probability below which the verdict is "slump" or "hot".
STREAK_SIGNIFICANCE_LEVEL = 0.025
# With fewer series (clusters), the cluster-robust standard error is unreliable.
MIN_SERIES_COUNT = 20

_PERSISTENCE_SCHEMA = {"position": pl.String, "series": pl.Int64} | dict.fromkeys(
    ("carry_over", "low", "high", "p_value"), pl.Float64
)


def slumps(
    by_game: FrameLike, metric: str = "direct", *, games: int = 10, playoffs: bool = False
) -> pl.DataFrame:
    """Compare the mean of each player's last games with the pooled forecast made before them.

    Parameters
    ----------
    by_game : DataFrame
        A table with `season`, `player_id`, `game_number` and `metric`. Null values are skipped.
    metric : str
        The numeric column to test.
    games : int
        The number of most recent games, from 1 to 100. Players with fewer are omitted.
    playoffs : bool
        Use playoff games instead of regular-season games.

    Returns
    -------
    polars.DataFrame
        One row per player of the latest season, in ascending order of `percentile`, the predictive
        CDF at `actual`. `verdict` is "slump" below 0.025, "hot" above 0.975, and otherwise "noise".

    Raises
    ------
    InputError
        If a key is missing or duplicated, or a value is non-numeric or infinite.
    UsageError
        If `metric` is absent or all null, or `games` is out of range.
    """
    validate_horizon(games, "games")
    panel = build_played_panel(by_game, metric, playoffs)
    pooled = PooledForecaster(panel)
    origins = np.flatnonzero(panel.games_remaining == games)
    percentile = pl.col("percentile")
    return (
        panel.table[origins + games - 1]
        .select(
            "season",
            "player_id",
            *(name for name in ("name", "position", "team") if name in panel.table),
            pl.lit(metric).alias("metric"),
            pl.lit(games, pl.Int32).alias("games"),
            pl.col("game_number").alias("last_game_number"),
            pl.Series("actual", panel.compute_future_means(1, games)[origins]),
            *pooled.predict(1, games).select_rows(origins).to_columns(),
            percentile=pl.Series(pooled.compute_percentile_ranks(games)[origins], nan_to_null=True),
        )
        .filter(season=panel.table["season"].max())
        .with_columns(
            verdict=pl.when(percentile < STREAK_SIGNIFICANCE_LEVEL)
            .then(pl.lit("slump"))
            .when(percentile > 1 - STREAK_SIGNIFICANCE_LEVEL)
            .then(pl.lit("hot"))
            .when(percentile.is_not_null())
            .then(pl.lit("noise"))
        )
        .sort("percentile", "player_id", nulls_last=True)
    )


def streak_persistence(
    by_game: FrameLike, metric: str = "direct", *, games: int = 5, playoffs: bool = False
) -> pl.DataFrame:
    """Regress each game's deviation from the season mean on that of the preceding games.

    The n deviations of a season sum to zero, so any two have a correlation of -1 / (n - 1) even
    under random permutation. This bias is subtracted, so the slope is 0 for exchangeable games.

    Parameters
    ----------
    by_game : DataFrame
        A table with `season`, `player_id`, `game_number` and `metric`. Null values are skipped.
    metric : str
        The numeric column to test.
    games : int
        The number of preceding games that are averaged, from 1 to 100.
    playoffs : bool
        Use playoff games instead of regular-season games.

    Returns
    -------
    polars.DataFrame
        One row for all players and one per `position`. `carry_over` is the slope; its 80% interval,
        `low` to `high`, and `p_value` are clustered by player season. All are null under 20 series.

    Raises
    ------
    InputError
        If a key is missing or duplicated, or a value is non-numeric or infinite.
    UsageError
        If `metric` is absent or all null, or `games` is out of range.
    """
    validate_horizon(games, "games")
    panel = build_played_panel(by_game, metric, playoffs)
    cross_products, squares = _compute_streak_moments(panel, games)
    positions = panel.table["position"][panel.starts]
    masks = {"all": squares > 0} | {
        position: (squares > 0) & positions.eq_missing(position).to_numpy()
        for position in positions.drop_nulls().unique().sort()
    }
    rows = [
        (position, int(mask.sum()), *_estimate_slope(cross_products[mask], squares[mask]))
        for position, mask in masks.items()
    ]
    return pl.DataFrame(rows, _PERSISTENCE_SCHEMA, orient="row").select(
        pl.lit(metric).alias("metric"), pl.lit(games).alias("games"), pl.all()
    )


def _compute_streak_moments(panel: Panel, games: int) -> tuple[FloatArray, FloatArray]:
    """Return, per series, sum(x * y) minus its permutation expectation, and sum(x * x).

    y is a game's z-score within its series, and x is the mean y of the preceding `games` games.
    """
    series_index = np.repeat(np.arange(len(panel.starts)), panel.lengths)

    def sum_by_series(values: FloatArray) -> FloatArray:
        return np.add.reduceat(values, panel.starts)

    shifted = panel.values - panel.values[panel.starts][series_index]
    deviations = shifted - (sum_by_series(shifted) / panel.lengths)[series_index]
    # Scaling each series to unit variance bounds the influence of a single outlier.
    scales = np.sqrt(sum_by_series(deviations**2) / panel.lengths)
    z_scores = deviations / np.where(scales > 0, scales, np.inf)[series_index]
    has_streak = (panel.games_before >= games) & (panel.lengths >= 2 * games + 2)[series_index]
    streaks = sum(np.roll(z_scores, lag) for lag in range(1, games + 1)) / games * has_streak
    permutation_mean = -sum_by_series(has_streak * 1.0) / np.maximum(panel.lengths - 1, 1)
    return sum_by_series(streaks * z_scores) - permutation_mean, sum_by_series(streaks**2)


def _estimate_slope(cross_products: FloatArray, squares: FloatArray) -> tuple[float | None, ...]:
    """Return the slope, its cluster-robust 80% bounds, and the two-sided score test's p-value."""
    if len(cross_products) < MIN_SERIES_COUNT or not cross_products.any():
        return None, None, None, None
    slope = cross_products.sum() / squares.sum()
    standard_error = np.sqrt(((cross_products - slope * squares) ** 2).sum()) / squares.sum()
    p_value = 2 * NormalDist().cdf(-abs(cross_products.sum()) / np.sqrt((cross_products**2).sum()))
    return *map(float, PredictionInterval.from_normal(np.asarray(slope), standard_error)), p_value
