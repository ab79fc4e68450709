"""`puckvalue backtest`."""

from contextlib import ExitStack
from typing import Literal

lazy import polars as pl

import puckvalue as pv
from puckvalue.cli import options
from puckvalue.cli.terminal import print_diagnostic, print_result
lazy from puckvalue.cli import display, per_game
lazy from puckvalue.forecasting.study import Study, select_common_orders
lazy from puckvalue.pipeline.amendments import amend_scores
lazy from puckvalue.pipeline.scores import BACKTEST_TABLE_NAMES

PERCENT_FORMATS = {"share": ".1%", "coverage": ".1%"}


def run_backtest(
    source: options.PerGameSource = None,
    *,
    metric: tuple[str, ...] = (),
    model: tuple[str, ...] = (),
    window: int = 5,
    horizon: int = 1,
    average: options.Flag = False,
    table: Literal["errors", "orders", "backtest"] | None = None,
    playoffs: options.Playoffs = False,
    ice_time: options.IceTimeFile = None,
    players: options.PlayersFile = None,
    out: options.OutputDirectory = options.DEFAULT_OUTPUT_DIRECTORY,
    format: options.Format = "table",
) -> None:
    """Run the thesis's ARIMA study, and score forecasters on games already played.

    The results for a run are stored in it, and replace those of the same metrics.

    Parameters
    ----------
    metric
        A per-game column; repeat it for more. The default is the thesis's four.
    model
        pooled, mean5, running_mean, position_mean, auto or an order such as "arima(1,0,0)"; repeat
        it for more. The default is auto, mean5, pooled and the orders of over 2% of series.
    window
        The number of games an ARIMA is fitted to, and that precede a player's first forecast.
    horizon
        Forecast from 1 to this many games ahead.
    average
        Forecast the mean of those games instead.
    table
        Print only the errors, the order frequencies or every forecast. CSV and JSON contain the
        errors by default.
    """
    source = source or out
    is_run = not per_game.is_file_source(source)
    with ExitStack() as stack:
        new_tables = stack.enter_context(amend_scores(source))[1] if is_run else {}
        data = per_game.load_player_games(source, metric, ice_time, players)
        study = pv.forecast_study(
            data.table,
            data.metrics,
            model,
            playoffs=playoffs,
            window=window,
            horizon=horizon,
            average=average,
        )
        if study.backtest.is_empty():
            min_game_count = window + (horizon if average else 1)
            raise pv.UsageError(
                f"No player has {min_game_count} games in a season; reduce --window."
            )
        new_tables |= {name: getattr(study, field) for field, name in BACKTEST_TABLE_NAMES.items()}
    if table is None and format == "table":
        _print_study(study, data.is_simulated)
    else:
        display.print_table(
            getattr(study, table or "errors"),
            format,
            is_simulated=data.is_simulated,
            number_formats=PERCENT_FORMATS,
        )
    if is_run:
        print_diagnostic(f"Stored {', '.join(BACKTEST_TABLE_NAMES.values())} in {source}.")


def _print_study(study: Study, is_simulated: bool) -> None:
    modal_orders = study.orders.filter(pl.struct("metric", "by", "group").is_first_distinct())
    orders_by_games = modal_orders.filter(by="games_band").select(
        "metric",
        games="group",
        order=pl.format("{} {}%", "order", (100 * pl.col("share")).round().cast(int)),
    )
    order_tables = {
        "The most frequent order": modal_orders.filter(pl.col("by") != "games_band")
        .sort("metric", maintain_order=True)
        .select("metric", pl.col("group").alias("position"), "order", "series", "share"),
        "The most frequent order by games played, to the nearest ten": orders_by_games.pivot(
            "metric", index="games", values="order"
        ),
        "Orders selected for over 2% of series": select_common_orders(study.orders),
    }
    for title, table in order_tables.items():
        if table.height:
            display.print_table(table, title=title, number_formats=PERCENT_FORMATS)
            print_result()
    display.print_table(
        study.errors,
        is_simulated=is_simulated,
        title="Forecast minus actual, and the coverage of 80% intervals",
        number_formats=PERCENT_FORMATS,
    )
