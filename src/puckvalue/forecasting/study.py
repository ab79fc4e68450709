"""The thesis's study: the frequencies of selected ARIMA orders, and each model's backtest error."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from puckvalue.forecasting.arima.fit import fit_arima
from puckvalue.forecasting.arima.specification import ArimaSpecification
from puckvalue.forecasting.backtest import backtest, parse_models
from puckvalue.forecasting.panel import SERIES_KEY, build_played_panel
from puckvalue.progress import track_progress
from puckvalue.schema.expressions import IS_GOALIE
from puckvalue.schema.frames import FrameLike, to_polars
from puckvalue.stats.determinism import average_in_order

THESIS_METRICS = ("direct", "direct_per_hour", "collective", "collective_per_hour")
# An order is backtested by default if it is selected for more than this fraction of the series.
COMMON_ORDER_FRACTION = 0.02
# One season's forecasts for all default models and metrics occupy 200 MB.
MAX_RETAINED_SEASONS = 10
SCORED_STATUSES = ("ok", "constant")
ORDERS_SCHEMA = pl.Schema(
    dict.fromkeys(("metric", "by", "group", "order"), pl.String())
    | {"series": pl.Int64(), "share": pl.Float64()}
)


@dataclass(frozen=True)
class Study:
    """The result of `forecast_study`.

    Attributes
    ----------
    backtest : polars.DataFrame
        The `backtest` rows of the latest ten seasons.
    errors : polars.DataFrame
        Mean error, RMSE, MAE and interval coverage per metric and model, over all seasons.
    orders : polars.DataFrame
        The frequency of each selected order: overall, by position and by games played.
    """

    backtest: pl.DataFrame
    errors: pl.DataFrame
    orders: pl.DataFrame


def forecast_study(
    by_game: FrameLike,
    metrics: Sequence[str] | str = (),
    models: Sequence[str] | str = (),
    *,
    window: int = 5,
    horizon: int = 1,
    average: bool = False,
    min_games: int | None = None,
    playoffs: bool = False,
) -> Study:
    """Select an ARIMA order for each player season, and backtest `models` on `metrics`.

    Parameters
    ----------
    by_game : DataFrame
        A table with `season`, `player_id`, `game_number` and the metrics.
    metrics : str or sequence of str
        The default is those of Direct and Collective, total and per hour, that have values.
    models : str or sequence of str
        Names that `backtest` accepts. The default is the orders selected for over 2% of the
        series, "auto", "mean5" and "pooled". Orders are counted only if "auto" is included.
    window, horizon, average, min_games, playoffs
        Passed to `backtest`.

    Returns
    -------
    Study
        The tables `backtest`, `errors` and `orders`.

    Raises
    ------
    InputError
        If a key is missing or duplicated, or a value is non-numeric or infinite.
    UsageError
        If a metric or model is unknown, or a count is out of range.

    References
    ----------
    Sans Fuentes, "Markov Decision Processes and ARIMA models to analyze and predict Ice Hockey
    player's performance".
    """
    table = to_polars(by_game)
    metrics = [metrics] if isinstance(metrics, str) else list(dict.fromkeys(metrics))
    metrics = metrics or [name for name in THESIS_METRICS if has_values(table, name)] or ["direct"]
    series = pl.concat(_list_series(table, metric, playoffs) for metric in metrics)
    orders = ORDERS_SCHEMA.to_frame()
    if not models or ArimaSpecification() in parse_models(models).values():
        fits = pl.concat(
            fit_arima(table, metric, playoffs=playoffs)
            for metric in track_progress("Selecting ARIMA orders by metric", metrics)
        )
        orders = _count_orders(fits.join(series, on=[*SERIES_KEY, "metric"]))
    models = models or [*select_common_orders(orders)["order"], "auto", "mean5", "pooled"]
    retained_seasons = series["season"].unique().top_k(MAX_RETAINED_SEASONS).implode()
    retained_forecasts, errors = [], []
    for metric in metrics:
        forecasts = backtest(
            table,
            metric,
            models,
            window=window,
            horizon=horizon,
            average=average,
            min_games=min_games,
            playoffs=playoffs,
        )
        errors.append(_summarize_errors(forecasts, series))
        retained_forecasts.append(forecasts.filter(pl.col("season").is_in(retained_seasons)))
        del forecasts  # Frees the older seasons before the next metric is backtested.
    return Study(pl.concat(retained_forecasts), pl.concat(errors), orders)


def has_values(table: pl.DataFrame, metric: str) -> bool:
    return metric in table and table[metric].count() > 0


def select_common_orders(orders: pl.DataFrame) -> pl.DataFrame:
    """Return the orders whose `share` of all series exceeds `COMMON_ORDER_FRACTION`."""
    return (
        orders.filter(by="all")
        .group_by("order")
        .agg(pl.col("series").sum())
        .with_columns(share=pl.col("series") / pl.col("series").sum())
        .filter(pl.col("share") > COMMON_ORDER_FRACTION)
        .sort("series", "order", descending=[True, False])
    )


def _list_series(table: pl.DataFrame, metric: str, playoffs: bool) -> pl.DataFrame:
    panel = build_played_panel(table, metric, playoffs)
    return panel.table[panel.starts].select(*SERIES_KEY, "position", metric=pl.lit(metric))


def _count_orders(fits: pl.DataFrame) -> pl.DataFrame:
    """Return `Study.orders`, excluding series too short for order selection."""
    selected = fits.filter(pl.col("status").is_in(SCORED_STATUSES)).with_columns(
        order=pl.format("arima({},{},{})", "p", "d", "q"),
        all=pl.lit("all"),
        # The thesis's bins: 10 is 5 to 14 games, 20 is 15 to 24, and so on.
        games_band=(pl.col("games_played") + 5) // 10 * 10,
    )
    return pl.concat(
        selected.drop_nulls(column)
        .group_by("metric", "order", group=column)
        .agg(series=pl.len())
        .sort("metric", "group", "series", "order", descending=[False, False, True, False])
        .with_columns(
            by=pl.lit(column),
            share=pl.col("series") / pl.col("series").sum().over("metric", "group"),
        )
        .select(ORDERS_SCHEMA.names())
        .cast(ORDERS_SCHEMA)
        for column in ("all", "position", "games_band")
    )


def _summarize_errors(forecasts: pl.DataFrame, series: pl.DataFrame) -> pl.DataFrame:
    """Return `Study.errors`. Goalies have separate rows, and fallback forecasts are not scored."""
    player_group = (
        pl.when(IS_GOALIE).then(pl.lit("goalies")).otherwise(pl.lit("skaters"))
        if has_values(series, "position")
        else pl.lit("all")
    )
    key = [*SERIES_KEY, "metric"]
    is_scored = pl.col("status").is_in(SCORED_STATUSES)
    error = (pl.col("forecast") - pl.col("actual")).filter(is_scored)
    return (
        forecasts.join(series.select(*key, players=player_group), on=key, maintain_order="left")
        .group_by("metric", "players", "horizon", "model", maintain_order=True)
        .agg(
            forecasts=is_scored.sum().cast(pl.Int64),
            unscored=(~is_scored).sum().cast(pl.Int64),
            me=average_in_order(error),
            rmse=average_in_order(error**2).sqrt(),
            mae=average_in_order(error.abs()),
            coverage=pl.col("actual").is_between("low", "high").filter(is_scored).mean(),
        )
        .sort("players", "horizon", descending=[True, False], maintain_order=True)
    )
