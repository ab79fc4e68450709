"""The league page's distributions of skaters' per-game values.

The charts are figures 5.1 to 5.3 of Sans Fuentes, "Markov Decision Processes and ARIMA models to
analyze and predict Ice Hockey player's performance".
"""

from collections.abc import Callable

import polars as pl

from puckvalue.report.aggregations import summarize_distribution
from puckvalue.report.chart import (
    Chart,
    RunLike,
    create_chart,
    filter_by_arguments,
    open_tables,
    parse_choice,
)
from puckvalue.report.labels import METRICS, Labels
from puckvalue.report.specs import (
    BLUE,
    BOX_PLOT_CAPTION,
    ORANGE,
    TEXT_COLOR,
    ChartSpec,
    VegaLite,
    build_box_plot,
    build_layer,
    build_reference_line,
    encode_nominal,
    encode_quantitative,
)
from puckvalue.report.tables import SeasonTables
from puckvalue.schema.expressions import IS_SKATER

HISTOGRAM_BIN_COUNT = 50
# Fraction trimmed from each tail: Sans Fuentes plots the central 99.8% of games.
TAIL_FRACTION = 0.001
SAMPLE_PLAYER_COUNT = 5
# Few teams reach the highest game numbers, so the quantiles there are noisy. A game number needs
# this fraction of the largest sample size.
MIN_SAMPLE_FRACTION = 0.4

_VALUE = pl.col("value")
_SEASON = pl.col("season")
_SEASON_LABEL = pl.format(
    "{}-{}", _SEASON, ((_SEASON + 1) % 100).cast(pl.String).str.zfill(2)
).alias("season")
_GAME_NUMBER_AXIS = encode_quantitative(
    "game_number",
    "Team's game number",
    scale={"nice": False, "zero": False},
    axis={"grid": False, "tickMinStep": 1, "format": "d"},
)


def unpivot_skater_games(season: SeasonTables) -> pl.DataFrame:
    """Return one row per skater, game and metric, for `season` and the previous season."""
    return (
        season.read_table(
            "player_games", "season", "game_number", "position", *METRICS, lookback_years=1
        )
        .filter(IS_SKATER)
        .unpivot(list(METRICS), index=["season", "game_number"], variable_name="metric")
        .filter(_VALUE.is_finite())
        .with_columns(pl.col("metric").cast(pl.Enum(list(METRICS))))
    )


def compute_histograms(skater_games: pl.DataFrame) -> pl.DataFrame:
    """Return a histogram for each metric and season. The seasons share their bin edges."""
    low, high = _VALUE.quantile(TAIL_FRACTION), _VALUE.quantile(1 - TAIL_FRACTION)
    bins = skater_games.group_by("metric").agg(low=low, width=(high - low) / HISTOGRAM_BIN_COUNT)
    start, width = pl.col("low") + pl.col("bin") * pl.col("width"), pl.col("width")
    return (
        skater_games.join(bins.filter(width > 0), on="metric")
        .group_by("metric", "season", bin=((_VALUE - pl.col("low")) / width).floor())
        .agg(pl.first("low", "width"), count=pl.len())
        .with_columns(share=pl.col("count") / pl.col("count").sum().over("metric", "season"))
        .filter(pl.col("bin").is_between(0, HISTOGRAM_BIN_COUNT - 1))
        .sort("metric", -_SEASON, "bin")
        .with_columns(is_latest=_SEASON.eq(_SEASON.max()))
        .select(
            "metric", _SEASON_LABEL, "is_latest", "count", "share", start=start, end=start + width
        )
    )


def build_histogram_spec(labels: Labels, metric: str) -> ChartSpec:
    y = encode_quantitative("share", "Share of skaters' games", axis={"format": "%"}, stack=None)
    x = encode_quantitative("bin_center", labels.format_axis_title(metric), axis={"grid": False})
    channels = {"x": x, "y": y, "color": encode_nominal("season", sort="descending")}
    return ChartSpec(
        "How single games are spread",
        "The height is how often a skater's game has that value; the rarest 0.1% at each end are "
        "left out.",
        [
            build_layer(
                "area", {"interpolate": "step", "opacity": 0.25}, "datum.is_latest", **channels
            ),
            build_layer("line", {"interpolate": "step", "strokeWidth": 1.4}, **channels),
        ],
        transform=({"calculate": "(datum.start + datum.end) / 2", "as": "bin_center"},),
    )


def histogram(
    run: RunLike, metric: str = "direct", season: int | None = None, playoffs: bool | None = None
) -> Chart:
    """Plot histograms of skaters' per-game values, for a season and the previous one.

    Parameters
    ----------
    run : Run, str or Path
        A stored run, or its directory.
    metric : str
        "direct", "collective" or "net", optionally with the suffix "_per_hour".
    season : int, optional
        Start year of the season. The default is the latest.
    playoffs : bool, optional
        Whether to use the playoffs. The default prefers the regular season.

    Returns
    -------
    Chart

    Raises
    ------
    UsageError
        If an argument matches nothing in the run, or the run lacks the required data.
    """
    tables = open_tables(run).select_season(season, playoffs)
    rows = compute_histograms(unpivot_skater_games(tables))
    return _create_metric_chart(tables, build_histogram_spec, rows, metric)


def summarize_by_season(skater_games: pl.DataFrame) -> pl.DataFrame:
    """Return box plot statistics and the standard deviation for each metric and season."""
    return (
        skater_games.group_by("metric", "season")
        .agg(*summarize_distribution(_VALUE), sd=_VALUE.std())
        .sort("metric", "season")
        .with_columns(_SEASON_LABEL)
    )


def build_season_boxes_spec(labels: Labels, metric: str) -> ChartSpec:
    layers = build_box_plot("season", labels.format_axis_title(metric))
    return ChartSpec("Single games, by season", BOX_PLOT_CAPTION, layers, height={"step": 70})


def season_boxes(
    run: RunLike, metric: str = "direct", season: int | None = None, playoffs: bool | None = None
) -> Chart:
    """Plot box plots of skaters' per-game values, for a season and the previous one.

    The chart's `rows` are the table of quantiles.

    Parameters
    ----------
    run : Run, str or Path
        A stored run, or its directory.
    metric : str
        "direct", "collective" or "net", optionally with the suffix "_per_hour".
    season : int, optional
        Start year of the season. The default is the latest.
    playoffs : bool, optional
        Whether to use the playoffs. The default prefers the regular season.

    Returns
    -------
    Chart

    Raises
    ------
    UsageError
        If an argument matches nothing in the run, or the run lacks the required data.
    """
    tables = open_tables(run).select_season(season, playoffs)
    rows = summarize_by_season(unpivot_skater_games(tables))
    return _create_metric_chart(tables, build_season_boxes_spec, rows, metric)


def summarize_by_game_number(skater_games: pl.DataFrame) -> pl.DataFrame:
    """Return box plot statistics for each metric and team game number of the latest season."""
    return (
        skater_games.filter(_SEASON.eq(_SEASON.max()))
        .group_by("metric", "game_number")
        .agg(summarize_distribution(_VALUE))
        .filter(pl.col("count") >= MIN_SAMPLE_FRACTION * pl.max("count"))
        .sort("metric", "game_number")
    )


def build_quantiles_spec(labels: Labels, metric: str) -> ChartSpec:
    def build_quantile_band(lower_field: str, upper_field: str, opacity: float) -> VegaLite:
        y = encode_quantitative(lower_field, labels.format_axis_title(metric))
        return build_layer(
            "area",
            {"color": BLUE, "opacity": opacity},
            x=_GAME_NUMBER_AXIS,
            y=y,
            y2={"field": upper_field},
        )

    return ChartSpec(
        "Quantiles through the season",
        "The dark band holds the middle half of skaters and the pale one the middle 90%; the solid "
        "line is the median and the dashed one the mean.",
        [
            build_quantile_band("p5", "p95", 0.14),
            build_quantile_band("p25", "p75", 0.25),
            build_layer(
                "line", {"color": TEXT_COLOR}, x=_GAME_NUMBER_AXIS, y=encode_quantitative("median")
            ),
            build_layer(
                "line",
                {"color": ORANGE, "strokeDash": [5, 3]},
                x=_GAME_NUMBER_AXIS,
                y=encode_quantitative("mean"),
            ),
        ],
    )


def quantiles(
    run: RunLike, metric: str = "direct", season: int | None = None, playoffs: bool | None = None
) -> Chart:
    """Plot the quantiles of skaters' per-game values against the team's game number.

    Parameters
    ----------
    run : Run, str or Path
        A stored run, or its directory.
    metric : str
        "direct", "collective" or "net", optionally with the suffix "_per_hour".
    season : int, optional
        Start year of the season. The default is the latest.
    playoffs : bool, optional
        Whether to use the playoffs. The default prefers the regular season.

    Returns
    -------
    Chart

    Raises
    ------
    UsageError
        If an argument matches nothing in the run, or the run lacks the required data.
    """
    tables = open_tables(run).select_season(season, playoffs)
    rows = summarize_by_game_number(unpivot_skater_games(tables))
    return _create_metric_chart(tables, build_quantiles_spec, rows, metric)


def select_sample_series(season: SeasonTables) -> pl.DataFrame:
    """Return the per-game values of `SAMPLE_PLAYER_COUNT` skaters, evenly spaced in rank by Direct.

    The candidates are the skaters in the top quartile of games played.
    """
    totals = season.read_table("player_seasons").filter(IS_SKATER)
    candidates = totals.filter(pl.col("games_played") >= pl.col("games_played").quantile(0.75))
    player_ids = candidates.sort("direct", "player_id", descending=True)["player_id"]
    indices = {
        step * (len(player_ids) - 1) // (SAMPLE_PLAYER_COUNT - 1)
        for step in range(SAMPLE_PLAYER_COUNT)
    }
    return (
        player_ids.gather(sorted(indices) if len(player_ids) else [])
        .to_frame()
        .join(season.player_games, on="player_id", maintain_order="left_right")
        .unpivot(list(METRICS), index=["name", "game_number"], variable_name="metric")
        .filter(_VALUE.is_finite())
    )


def build_sample_series_spec(labels: Labels, metric: str) -> ChartSpec:
    lines = build_layer(
        "line",
        {"strokeWidth": 1.3},
        x=_GAME_NUMBER_AXIS,
        y=encode_quantitative("value", labels.format_axis_title(metric)),
        color=encode_nominal(
            "name", legend={"columns": {"expr": "width < 700 ? 2 : 5"}, "labelLimit": 110}
        ),
        strokeDash=encode_nominal("name"),
    )
    return ChartSpec(
        "Five skaters through the season",
        "These run from the best regular to the worst, yet one game hardly tells them apart.",
        [build_reference_line("y"), lines],
    )


def sample_series(
    run: RunLike, metric: str = "direct", season: int | None = None, playoffs: bool | None = None
) -> Chart:
    """Plot the per-game values of five regular skaters, from the highest Direct to the lowest.

    Parameters
    ----------
    run : Run, str or Path
        A stored run, or its directory.
    metric : str
        "direct", "collective" or "net", optionally with the suffix "_per_hour".
    season : int, optional
        Start year of the season. The default is the latest.
    playoffs : bool, optional
        Whether to use the playoffs. The default prefers the regular season.

    Returns
    -------
    Chart

    Raises
    ------
    UsageError
        If an argument matches nothing in the run, or the run lacks the required data.
    """
    tables = open_tables(run).select_season(season, playoffs)
    return _create_metric_chart(
        tables, build_sample_series_spec, select_sample_series(tables), metric
    )


def _create_metric_chart(
    season: SeasonTables,
    build_spec: Callable[[Labels, str], ChartSpec],
    rows: pl.DataFrame,
    metric: str,
) -> Chart:
    spec = build_spec(season.run.labels, parse_choice("metric", metric, METRICS))
    rows = filter_by_arguments(rows, metric=metric)
    return create_chart(season.run, spec, rows, season.label, requirement="more games")
