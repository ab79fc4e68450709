"""Forecasts from the end of each player's season, for any number of future games.

The pooled model gives intervals for the next game and for the mean of the next 20. On each side of
the forecast, the squared half-width is modeled as `level_variance + noise_variance / games`, and
the two horizons determine both terms. Half-widths of 0.50 for one game and 0.15 for 20 give
0.0105 + 0.2395 / games, and so 0.12 for 60 games.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from puckvalue.forecasting.intervals import PredictionInterval
from puckvalue.forecasting.next_season import predict_level_change
from puckvalue.forecasting.panel import SORT_KEY, Panel
from puckvalue.forecasting.pooled import PooledForecaster
from puckvalue.schema.constants import Z_80
from puckvalue.stats.arrays import FloatArray

LONG_HORIZON_GAMES = 20
# Lower bound on `level_variance`, as a fraction of the long horizon's squared half-width.
MIN_LEVEL_VARIANCE_FRACTION = 0.15


@dataclass(frozen=True)
class HorizonForecast:
    """`origins` has one row per player and season, as of the latest game."""

    origins: pl.DataFrame
    next_game: PredictionInterval
    # Of shape (2, origins), for the lower and upper side, and scaled by `Z_80` squared.
    level_variance: FloatArray
    noise_variance: FloatArray

    def predict_mean(
        self,
        games: FloatArray,
        change_mean: FloatArray | float = 0.0,
        change_standard_deviation: FloatArray | float = 0.0,
    ) -> PredictionInterval:
        """Predict the mean of the next `games` games, after a random change of level."""
        level = self.next_game.forecast + change_mean
        lower_width, upper_width = np.sqrt(
            self.level_variance
            + self.noise_variance / games
            + (Z_80 * change_standard_deviation) ** 2
        )
        columns = np.stack([level, level - lower_width, level + upper_width])
        return PredictionInterval(
            *np.where(self.origins["is_nonnegative"], np.maximum(columns, 0), columns)
        )

    def predict_next_season(self, games: FloatArray, metric: str) -> PredictionInterval:
        return self.predict_mean(games, *predict_level_change(self.origins, metric))


def fit_horizon_forecast(player_games: pl.DataFrame) -> HorizonForecast:
    """Fit to the result of `normalize_player_games`. All-null series get the positional prior."""
    panel = _append_origin_rows(player_games)
    rows, pooled = panel.starts + panel.lengths - 1, PooledForecaster(panel)
    next_game, long_horizon = (
        pooled.predict(1, games).select_rows(rows) for games in (1, LONG_HORIZON_GAMES)
    )
    next_game_variance, long_horizon_variance = (
        np.stack([interval.forecast - interval.low, interval.high - interval.forecast]) ** 2
        for interval in (next_game, long_horizon)
    )
    noise_variance = np.clip(
        (next_game_variance - long_horizon_variance) / (1 - 1 / LONG_HORIZON_GAMES),
        0,
        (1 - MIN_LEVEL_VARIANCE_FRACTION) * long_horizon_variance * LONG_HORIZON_GAMES,
    )
    game_counts = panel.lengths - 1
    origins = panel.table[rows].with_columns(
        games_played=pl.Series(game_counts, dtype=pl.Int32),
        deviation_from_mean=pooled.gather_field("deviation_from_mean")[rows],
        standard_deviation=pooled.gather_field("standard_deviation")[rows],
        is_nonnegative=pooled.gather_field("is_nonnegative")[rows] > 0,
    )
    level_variance = long_horizon_variance - noise_variance / LONG_HORIZON_GAMES
    return HorizonForecast(origins, next_game, level_variance, noise_variance)


def _append_origin_rows(player_games: pl.DataFrame) -> Panel:
    """Return the played games, and per series one null row after the season's last game number."""
    panel = Panel(player_games)
    next_numbers = player_games.group_by("season").agg(
        pl.col("game_number").max().cast(pl.Float64) + 1
    )
    origins = (
        player_games[panel.starts + panel.lengths - 1]
        .drop("game_number")
        .join(next_numbers, on="season")
        .with_columns(value=pl.lit(None, pl.Float64))
    )
    if "date" in player_games:
        # These are not training rows; a date after all games leaves every other round unchanged.
        last_date = pl.lit(player_games["date"].max(), pl.Date)
        origins = origins.with_columns(date=last_date + pl.duration(days=1))
    rows = pl.concat([player_games.drop_nulls("value"), origins], how="diagonal_relaxed")
    return Panel(rows.sort(SORT_KEY))
