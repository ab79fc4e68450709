"""The league page's scatter plots of skaters' season totals.

`impact_and_points` is figure 2 of Schulte, Zhao and Routley, "What is the Value of an Action in Ice
Hockey?".
"""

import polars as pl

from puckvalue.report.chart import (
    Chart,
    RunLike,
    create_chart,
    open_tables,
)
from puckvalue.report.labels import POSITION_LABELS, Labels
from puckvalue.report.specs import (
    GRAY,
    ChartSpec,
    VegaLite,
    build_correlation_label,
    build_layer,
    build_tooltip,
    encode_nominal,
    encode_quantitative,
)
from puckvalue.report.tables import SeasonTables
from puckvalue.schema.expressions import IS_SKATER


def join_previous_season(season: SeasonTables) -> pl.DataFrame:
    """Return each skater's points and Direct, with the previous season's as `direct_before`."""
    skaters = season.read_table("player_seasons", lookback_years=1).filter(IS_SKATER)
    previous = skaters.filter(season=season.year - 1).select("player_id", direct_before="direct")
    position = pl.col("position").replace_strict(POSITION_LABELS, default="Position unknown")
    return (
        skaters.filter(season=season.year)
        .join(previous, on="player_id", how="left", maintain_order="left")
        .select("player_id", "name", "team", position, "points", "^direct(_before)?$")
    )


def build_impact_and_points_spec(labels: Labels) -> ChartSpec:
    return _build_scatter_spec(
        "Impact against points",
        "Each mark is a skater; those above the line were worth more than their points suggest.",
        encode_quantitative("points", "Points (goals and assists)"),
        encode_quantitative("direct", labels.format_axis_title("direct", "in the season")),
    )


def impact_and_points(
    run: RunLike, season: int | None = None, playoffs: bool | None = None
) -> Chart:
    """Plot each skater's Direct against points.

    Parameters
    ----------
    run : Run, str or Path
        A stored run, or its directory.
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
    rows = join_previous_season(tables).drop_nulls("points")
    return create_chart(
        tables.run,
        build_impact_and_points_spec(tables.run.labels),
        rows,
        tables.label,
        requirement="skaters' points",
    )


def build_season_to_season_spec(labels: Labels) -> ChartSpec:
    return _build_scatter_spec(
        "Season against season",
        "Each mark is a skater; the closer they keep to the line, the more Direct repeats.",
        encode_quantitative(
            "direct_before", labels.format_axis_title("direct", "the season before")
        ),
        encode_quantitative("direct", labels.format_axis_title("direct", "this season")),
    )


def season_to_season(
    run: RunLike, season: int | None = None, playoffs: bool | None = None
) -> Chart:
    """Plot each skater's Direct against the previous season's.

    Parameters
    ----------
    run : Run, str or Path
        A stored run, or its directory.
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
    rows = join_previous_season(tables).drop_nulls("direct_before")
    return create_chart(
        tables.run,
        build_season_to_season_spec(tables.run.labels),
        rows,
        tables.label,
        requirement="the previous season",
    )


def _build_scatter_spec(title: str, caption: str, x: VegaLite, y: VegaLite) -> ChartSpec:
    """Return a scatter plot with a least-squares line and the Pearson correlation."""
    tooltip = build_tooltip(
        name="Player", team="Team", **{axis["field"]: (axis["title"], ".3~f") for axis in (x, y)}
    )
    regression = {"regression": y["field"], "on": x["field"]}
    correlation_label = build_correlation_label(
        regression | {"params": True},
        {"calculate": "(datum.coef[1] < 0 ? -1 : 1) * sqrt(datum.rSquared)", "as": "r"},
    )
    # Shape duplicates color, for color-blind readers.
    position = encode_nominal("position", sort="descending")
    point_style = {"filled": True, "size": 30, "opacity": 0.6}
    layers = [
        build_layer(
            "point", point_style, x=x, y=y, tooltip=tooltip, color=position, shape=position
        ),
        build_layer("line", {"color": GRAY, "strokeWidth": 1.5}, x=x, y=y)
        | {"transform": [regression]},
        correlation_label,
    ]
    non_null_filter = {"filter": f"isValid(datum.{x['field']}) && isValid(datum.{y['field']})"}
    return ChartSpec(title, caption, layers, height=320, transform=(non_null_filter,))
