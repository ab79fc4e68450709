"""The league page's forecasts, and the results of their backtest.

`arima_orders` is figure 5.5 of the thesis that `distributions` cites.
"""

import polars as pl

from puckvalue.report.chart import (
    Chart,
    RunLike,
    create_chart,
    filter_by_arguments,
    open_tables,
    parse_choice,
)
from puckvalue.report.labels import METRICS, Labels, format_label
from puckvalue.report.pages.evaluation import read_score_table
from puckvalue.report.specs import (
    BLUE,
    ChartSpec,
    build_bar_labels,
    build_layer,
    encode_nominal,
    encode_quantitative,
)
from puckvalue.report.tables import RunTables

MAX_LEGEND_ORDERS = 5

_BACKTEST_REQUIREMENT = "the results of `puckvalue backtest`"


def select_forecasts(run: RunTables) -> pl.DataFrame:
    """Return the forecasts of Direct over a stated number of appearances.

    The longer horizons assume that the player dresses for every game that the run lacks. The
    projections, which model availability, are displayed instead.
    """
    horizons = pl.col("horizon").is_in(["next_game", "next_games"])
    return run.read_table("forecasts", horizons, metric="direct")


def build_arima_orders_spec() -> ChartSpec:
    bars = build_layer(
        "bar",
        {"stroke": "white", "strokeWidth": 0.5},
        x=encode_quantitative(
            "share",
            "Share of players' seasons",
            aggregate="sum",
            axis={"format": "%"},
            scale={"domain": [0, 1]},
        ),
        y=encode_nominal("group"),
        color=encode_nominal(
            "legend_label", sort={"field": "frequency_rank", "op": "min"}, legend={"columns": 3}
        ),
        order=encode_quantitative("frequency_rank", aggregate="min"),
        tooltip=[
            {"field": "legend_label", "title": "Order"},
            encode_quantitative("series", "Seasons", aggregate="sum"),
        ],
    )
    frequency_order = [{"field": "total", "order": "descending"}, {"field": "order"}]
    return ChartSpec(
        "The ARIMA order chosen for each player's season",
        "Order (0,0,0) means that the games look like noise around a steady level.",
        [bars],
        height={"step": 26},
        transform=(
            {
                "joinaggregate": [{"op": "sum", "field": "series", "as": "total"}],
                "groupby": ["order"],
            },
            {"window": [{"op": "dense_rank", "as": "frequency_rank"}], "sort": frequency_order},
            {
                "calculate": f"datum.frequency_rank > {MAX_LEGEND_ORDERS} ? 'Other' "
                ": slice(datum.order, 5)",
                "as": "legend_label",
            },
        ),
    )


def arima_orders(run: RunLike, metric: str = "direct", by: str = "position") -> Chart:
    """Plot the frequency of each ARIMA order selected for players' seasons.

    Parameters
    ----------
    run : Run, str or Path
        A stored run, or its directory.
    metric : str
        "direct", "collective" or "net", optionally with the suffix "_per_hour".
    by : {"position", "games_band"}
        The grouping variable.

    Returns
    -------
    Chart

    Raises
    ------
    UsageError
        If an argument matches nothing in the run, or the run lacks the required data.
    """
    tables = open_tables(run)
    rows = filter_by_arguments(tables.read_table("arima_orders"), metric=metric, by=by)
    subtitle = f"{format_label(metric)}, by {format_label(by).lower()}"
    return create_chart(
        tables, build_arima_orders_spec(), rows, subtitle, requirement=_BACKTEST_REQUIREMENT
    )


def build_forecast_errors_spec(labels: Labels, metric: str) -> ChartSpec:
    y = encode_nominal("model")
    x = encode_quantitative("rmse", f"RMSE of {labels.format_axis_title(metric)}")
    return ChartSpec(
        "Forecast errors",
        "Bars are root mean squared errors, so shorter is better; most of the error is luck.",
        [build_layer("bar", {"size": 15, "color": BLUE}, x=x, y=y), build_bar_labels(x, y, ".3f")],
        height={"step": 26},
    )


def forecast_errors(
    run: RunLike, metric: str = "direct", players: str = "skaters", horizon: int = 1
) -> Chart:
    """Plot each forecaster's root mean squared error in the backtest.

    Parameters
    ----------
    run : Run, str or Path
        A stored run, or its directory.
    metric : str
        "direct", "collective" or "net", optionally with the suffix "_per_hour".
    players : {"skaters", "goalies"}
    horizon : int
        Forecast horizon, in games.

    Returns
    -------
    Chart

    Raises
    ------
    UsageError
        If an argument matches nothing in the run, or the run lacks the required data.
    """
    tables = open_tables(run)
    spec = build_forecast_errors_spec(tables.labels, parse_choice("metric", metric, METRICS))
    errors = read_score_table(tables, "backtest_errors")
    rows = filter_by_arguments(errors, metric=metric, players=players, horizon=horizon)
    subtitle = f"{format_label(players)}, horizon {horizon}"
    return create_chart(tables, spec, rows, subtitle, requirement=_BACKTEST_REQUIREMENT)
