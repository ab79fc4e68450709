"""Rolling-origin evaluation: forecasts of played games, each made from earlier games only."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from puckvalue.exceptions import UsageError
from puckvalue.forecasting.arima.specification import ArimaSpecification, parse_specification
from puckvalue.forecasting.intervals import PredictionInterval
from puckvalue.forecasting.panel import GAME_KEY, Panel, Span, build_played_panel, validate_horizon
from puckvalue.forecasting.pooled import PooledForecaster
from puckvalue.progress import track_progress
from puckvalue.schema.frames import FrameLike
from puckvalue.schema.validation import validate_minimum
from puckvalue.stats.arrays import IntegerArray
lazy from puckvalue.forecasting.arima.batch import forecast_batch

NAMED_MODELS = ("pooled", "running_mean", "position_mean")

# One of `NAMED_MODELS`, the window length of a moving average, or an ARIMA.
type ModelSpecification = str | int | ArimaSpecification


def backtest(
    by_game: FrameLike,
    metric: str = "direct",
    models: Sequence[str] | str = ("mean5", "pooled"),
    *,
    window: int = 5,
    horizon: int = 1,
    average: bool = False,
    min_games: int | None = None,
    playoffs: bool = False,
) -> pl.DataFrame:
    """Forecast played games from earlier games only, and list the actual values.

    Parameters
    ----------
    by_game : DataFrame
        A table with `season`, `player_id`, `game_number` and `metric`. Null values are skipped.
    metric : str
        The numeric column to forecast.
    models : str or sequence of str
        Any of "pooled", "running_mean", "position_mean", a moving average such as "mean5", an
        ARIMA order such as "arima(1,0,0)", or "auto" for automatic order selection.
    window : int
        The number of most recent games to which each ARIMA is fitted.
    horizon : int
        Forecast 1 to `horizon` played games ahead; at most 100.
    average : bool
        Forecast the mean of the next `horizon` games instead of each game.
    min_games : int, optional
        The player's games in the season before the first forecast. The default is `window`.
    playoffs : bool
        Use playoff games instead of regular-season games.

    Returns
    -------
    polars.DataFrame
        One row per `model`, `horizon` and target game, with `forecast`, its 80% interval `low` to
        `high`, `actual` and `status`.

    Raises
    ------
    InputError
        If a key is missing or duplicated, or a value is non-numeric or infinite.
    UsageError
        If `metric` or a model is unknown, or a count is out of range.
    """
    min_games = window if min_games is None else min_games
    validate_minimum(1, window=window)
    validate_minimum(0, min_games=min_games)
    validate_horizon(horizon)
    specifications = parse_models(models)
    spans = [(1, horizon)] if average else [(step, step) for step in range(1, horizon + 1)]
    panel = build_played_panel(by_game, metric, playoffs)
    origins = np.flatnonzero(panel.games_before >= min_games)
    backtester = _Backtester(panel, metric, origins, window, spans)
    return pl.concat(
        *backtester.evaluate_model(name, model)
        for name, model in track_progress(f"Backtesting {metric}", specifications.items())
    )


def parse_models(models: Sequence[str] | str) -> dict[str, ModelSpecification]:
    """Map each name in `models` to its specification."""
    if not len(models):
        raise UsageError("models must contain at least one name, such as 'pooled'.")
    return {name: _parse_model(name) for name in ([models] if isinstance(models, str) else models)}


def _parse_model(name: str) -> ModelSpecification:
    text = str(name).strip().lower()
    if text in NAMED_MODELS:
        return text
    if match := re.fullmatch(r"mean([1-9]\d{0,5})", text):
        return int(match[1])
    if specification := parse_specification(text):
        return specification
    raise UsageError(
        f"unknown model '{name}'; choose from {', '.join(NAMED_MODELS)}, auto, "
        "a moving average such as mean5, or an order such as arima(1,0,0)"
    )


@dataclass(frozen=True)
class _Backtester:
    panel: Panel
    metric: str
    # The rows of `panel` immediately before which forecasts are made.
    origins: IntegerArray
    window: int
    spans: list[Span]

    @cached_property
    def pooled(self) -> PooledForecaster:
        return PooledForecaster(self.panel)

    def evaluate_model(self, name: str, model: ModelSpecification) -> list[pl.DataFrame]:
        """Return the `backtest` rows of `model`, as one table per span."""
        if not len(self.origins):
            intervals = [PredictionInterval(*np.empty((3, 0)))] * len(self.spans)
            status = pl.Series(dtype=pl.String)
        elif isinstance(model, ArimaSpecification):
            lengths = np.minimum(self.panel.games_before[self.origins], self.window)
            intervals, status = forecast_batch(
                self.panel.values, self.origins - lengths, lengths, model, self.spans
            )
        else:
            intervals = [
                self._predict_span(model, span).select_rows(self.origins) for span in self.spans
            ]
            has_forecast = pl.Series(np.isfinite(intervals[0].forecast))
            status = has_forecast.replace_strict({True: "ok", False: "no_history"})
        return [
            self._build_table(name, span, interval, status)
            for span, interval in zip(self.spans, intervals, strict=True)
        ]

    def _predict_span(self, model: str | int, span: Span) -> PredictionInterval:
        game_count = span[1] - span[0] + 1
        if model == "pooled":
            return self.pooled.predict(*span)
        if model == "position_mean":
            standard_error = self.pooled.gather_field("standard_deviation") / game_count**0.5
            return PredictionInterval.from_normal(self.pooled.gather_field("mean"), standard_error)
        max_lag = model if isinstance(model, int) else self.panel.table.height
        return _predict_moving_average(self.panel, max_lag, game_count)

    def _build_table(
        self, name: str, span: Span, interval: PredictionInterval, status: pl.Series
    ) -> pl.DataFrame:
        has_actual = self.panel.games_remaining[self.origins] >= span[1]
        origins = self.origins[has_actual]
        return self.panel.table.select(GAME_KEY)[origins + span[1] - 1].with_columns(
            pl.lit(self.metric).alias("metric"),
            pl.lit(span[1], pl.Int32).alias("horizon"),
            pl.lit(name).alias("model"),
            *interval.select_rows(has_actual).to_columns(),
            actual=pl.Series(self.panel.compute_future_means(*span)[origins]),
            status=status.filter(has_actual),
        )


def _predict_moving_average(panel: Panel, max_lag: int, game_count: int) -> PredictionInterval:
    """Predict the mean of `game_count` games by that of the season's last `max_lag` or fewer."""
    totals, squares = np.zeros((2, panel.table.height))
    previous, rows = np.roll(panel.values, 1), np.arange(panel.table.height)
    counts = np.minimum(panel.games_before, max_lag)
    for lag in range(1, int(counts.max()) + 1):
        rows = rows[panel.games_before[rows] >= lag]
        # Centering on the previous value gives a constant series a variance of exactly zero.
        centered = panel.values[rows - lag] - previous[rows]
        totals[rows] += centered
        squares[rows] += centered**2
    with np.errstate(divide="ignore", invalid="ignore"):
        variance = np.maximum(squares - totals**2 / counts, 0) / (counts - 1)
        return PredictionInterval.from_normal(
            previous + totals / counts, np.sqrt(variance * (1 / game_count + 1 / counts))
        )
