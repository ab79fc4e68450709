"""The player card: percentiles, and WAR by season with its projection."""

import polars as pl

from puckvalue.report.chart import Chart, RunLike, create_chart, resolve_player_season
from puckvalue.report.labels import WAR_COMPONENT_LABELS
from puckvalue.report.pages.leaders import build_leaderboard
from puckvalue.report.specs import (
    BLUE,
    GRAY,
    GRID_COLOR,
    LIGHT_BLUE,
    SEASON_AXIS,
    ChartSpec,
    build_layer,
    build_reference_line,
    build_season_label_transform,
    build_tooltip,
    encode_nominal,
    encode_quantitative,
    encode_sign_color,
)
from puckvalue.report.tables import RunTables
from puckvalue.schema.expressions import IS_GOALIE, IS_SKATER

# Later projections are too uncertain to be informative on a card.
PROJECTED_SEASON_COUNT = 5

# A measure's expression, d3 number format and unit.
type Measure = tuple[pl.Expr, str, str]

_CAREER_COLUMNS = (
    "player_id",
    "name",
    "detailed_position",
    "teams",
    "games_played",
    "points",
    "save_percentage",
    "war",
    "war_lower",
    "war_upper",
    "rating",
    "direct",
)


def compute_percentiles(run: RunTables, leaderboard: pl.DataFrame) -> pl.DataFrame:
    """Return each player's mid-rank percentile in each measure, among the position's regulars."""
    value, is_regular = pl.col("value"), pl.col("is_regular")
    reference = value.filter(is_regular).sort()
    mid_rank = (
        reference.search_sorted(value, "left") + reference.search_sorted(value, "right")
    ) / 2
    return (
        pl.concat(
            leaderboard.filter(is_applicable).select(
                pl.col("player_id", "position", "is_regular"),
                measure=pl.lit(name),
                unit=pl.lit(unit),
                number_format=pl.lit(number_format),
                value=expression.cast(pl.Float64),
            )
            for is_applicable, measures in _define_measures(run, leaderboard)
            for name, (expression, number_format, unit) in measures.items()
        )
        .filter(value.is_finite())
        .with_columns(percentile=(100 * mid_rank / is_regular.sum()).over("position", "measure"))
        .filter(pl.col("percentile").is_finite())
        .drop("position", "is_regular")
    )


def _define_measures(
    run: RunTables, leaderboard: pl.DataFrame
) -> list[tuple[pl.Expr, dict[str, Measure]]]:
    """Return the skaters' and the goalies' measures. Rates are per game if ice time is unknown."""
    minutes, games = pl.col("minutes"), pl.col("games_played")
    exposure, suffix = (
        (minutes / 60, "per 60") if leaderboard["minutes"].count() else (games, "per game")
    )

    def define_rate(column: str, number_format: str = "+.2f", unit: str = "") -> Measure:
        return pl.col(column) / exposure, number_format, f"{unit} {suffix}".strip()

    has_war = run.headline_metric == "war"
    war: dict[str, Measure] = {"WAR": (pl.col("war"), "+.1f", "wins")} if has_war else {}
    rating = {"Rating": (pl.col("rating"), "+.2f", "goals per 60")}
    components = {
        label: (pl.col(name), "+.1f", "goals")
        for name, label in WAR_COMPONENT_LABELS.items()
        if name != "goaltending"
    }
    impacts = {
        "Direct": define_rate("direct", unit=run.labels.unit),
        "Net": define_rate("net", unit=run.labels.unit),
        "xG": define_rate("expected_goals", ".2f"),
        "Finishing": define_rate("finishing", unit=run.labels.unit),
    }
    usage = {
        "Points": define_rate("points", ".2f"),
        "Ice time": (minutes / games, ".1f", "minutes"),
    }
    goaltending = {
        "GSAx": (pl.col("goals_saved"), "+.1f", run.labels.unit),
        f"GSAx {suffix}": (pl.col("goals_saved") / exposure, "+.2f", run.labels.unit),
        "SV%": (pl.col("save_percentage"), ".1%", ""),
        "xG faced": define_rate("expected_goals_against", ".2f"),
        "Games": (games, "d", ""),
    }
    return [
        (IS_SKATER, war | (components | rating if has_war else rating | impacts) | usage),
        (IS_GOALIE, war | rating | goaltending),
    ]


def build_card_spec() -> ChartSpec:
    label_axis = {"labelExpr": "split(datum.value, '|')", "labelOffset": -7, "labelPadding": 18}
    y = encode_nominal("axis_label", axis=label_axis)
    x_options = {
        "scale": {"domain": [0, 100]},
        "axis": {"values": [0, 25, 50, 75, 100], "grid": False},
    }
    x = encode_quantitative("percentile", "Percentile at the position", **x_options)
    channels = {"x": x, "y": y, "color": encode_sign_color("percentile - 50")}
    label_style = {"color": "white", "fontWeight": 700, "fontSize": 11, "aria": False}
    # A value that rounds to zero is shown without a sign.
    number = "replace(format(datum.value, datum.number_format), regexp('^[^0-9](0[.]0+)$'), '$1')"
    value_text = f"{number} + ' ' + datum.unit"
    return ChartSpec(
        "Percentiles",
        "Each circled number is the share of regulars at the position who are below the player.",
        [
            build_layer(
                "bar", {"size": 8, "color": GRID_COLOR, "aria": False}, x={"datum": 100}, y=y
            ),
            build_reference_line("x", 50, strokeDash=[2, 3]),
            build_layer("bar", {"size": 8}, **channels),
            build_layer("circle", {"size": 680, "opacity": 1, "stroke": "white"}, **channels),
            build_layer("text", label_style, x=x, y=y, text=encode_quantitative("label")),
        ],
        height={"step": 42},
        transform=(
            {"calculate": f"datum.measure + '|' + {value_text}", "as": "axis_label"},
            {"calculate": "min(99, floor(datum.percentile))", "as": "label"},
        ),
    )


def card(
    run: RunLike, player: str | int, season: int | None = None, playoffs: bool | None = None
) -> Chart:
    """Plot a player's percentiles among the regulars at the same position.

    Parameters
    ----------
    run : Run, str or Path
        A stored run, or its directory.
    player : str or int
        The player's name or id.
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
    tables, player_id, subtitle = resolve_player_season(run, player, season, playoffs)
    percentiles = compute_percentiles(tables.run, build_leaderboard(tables))
    rows = percentiles.filter(player_id=player_id)
    return create_chart(
        tables.run,
        build_card_spec(),
        rows,
        subtitle,
        requirement="regulars at the player's position",
    )


def build_careers(run: RunTables) -> pl.DataFrame:
    """Return one row per player and season. `season` is the season's key."""
    return pl.concat(
        (
            build_leaderboard(season).select(
                *_CAREER_COLUMNS,
                season=pl.lit(season.key),
                year=pl.lit(season.year if season.has_annual_tables else None, pl.Int32),
            )
            for season in run.list_seasons()
        ),
        how="vertical_relaxed",
    )


def build_war_history(run: RunTables, careers: pl.DataFrame) -> pl.DataFrame:
    """Return each player's WAR by regular season, followed by the projected seasons."""
    columns = ("player_id", "season", "games_played", "rating", "war", "war_lower", "war_upper")
    played = careers.with_columns(season="year").drop_nulls(["season", "war"]).select(columns)
    projections = run.read_table("projections")
    if projections.height:
        projected = projections.select(columns).filter(
            pl.col("season").rank("dense") <= PROJECTED_SEASON_COUNT
        )
    else:
        projected = played.clear()
    return pl.concat(
        [played.with_columns(is_projected=False), projected.with_columns(is_projected=True)],
        how="vertical_relaxed",
    ).sort("player_id", "season")


def build_career_spec() -> ChartSpec:
    x = SEASON_AXIS
    y = encode_quantitative("war", "WAR")
    color_scale = {"domain": ["Played", "Projected"], "range": [BLUE, LIGHT_BLUE]}
    tooltip = build_tooltip(
        season_label="Season",
        games_played=("Games", ".0f"),
        war=("WAR", "+.1f"),
        war_lower=("Low", "+.1f"),
        war_upper=("High", "+.1f"),
    )
    return ChartSpec(
        "Career and projection",
        "Bars are WAR by season, and lines their 80% intervals.",
        [
            build_layer(
                "bar",
                {"width": {"band": 0.7}},
                x=x,
                y=y,
                color=encode_nominal("status", scale=color_scale),
                tooltip=tooltip,
            ),
            build_reference_line("y"),
            build_layer(
                "rule",
                {"color": GRAY},
                x=x,
                y=y | {"field": "war_lower"},
                y2={"field": "war_upper"},
            ),
            build_layer(
                "text",
                {"align": "left", "dx": 2, "dy": -7, "fontSize": 11, "fontWeight": 600},
                x=x,
                y=y | {"field": "label_position"},
                text=encode_quantitative("war", format=".1f"),
            ),
        ],
        height=170,
        transform=(
            build_season_label_transform("season"),
            {"calculate": "datum.is_projected ? 'Projected' : 'Played'", "as": "status"},
            {"calculate": "max(0, datum.war)", "as": "label_position"},
        ),
    )


def career(run: RunLike, player: str | int) -> Chart:
    """Plot a player's WAR by season, and its projection, with 80% intervals.

    Parameters
    ----------
    run : Run, str or Path
        A stored run, or its directory.
    player : str or int
        The player's name or id.

    Returns
    -------
    Chart

    Raises
    ------
    UsageError
        If `player` matches nobody, or the run has no `war` table.
    """
    tables, player_id, subtitle = resolve_player_season(run, player, None, None)
    rows = build_war_history(tables.run, build_careers(tables.run)).filter(player_id=player_id)
    return create_chart(
        tables.run, build_career_spec(), rows, subtitle, requirement="the table war"
    )
