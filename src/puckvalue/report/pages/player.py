"""The player page: game log, sources of value, rink map, top plays and linemates."""

import polars as pl

from puckvalue.attribution.breakdown import breakdown
from puckvalue.forecasting.panel import GAME_KEY, build_played_panel
from puckvalue.forecasting.pooled import PooledForecaster
from puckvalue.report import rink
from puckvalue.report.aggregations import bin_coordinates
from puckvalue.report.chart import Chart, RunLike, create_chart, resolve_player_season
from puckvalue.report.labels import Labels, format_label, format_label_column
from puckvalue.report.specs import (
    BLUE,
    CATEGORICAL_PALETTE,
    LIGHT_BLUE,
    ORANGE,
    TEXT_COLOR,
    ChartSpec,
    build_layer,
    build_reference_line,
    build_tooltip,
    encode_nominal,
    encode_quantitative,
    encode_sign_color,
)
from puckvalue.report.tables import SeasonTables, join_event_rows, select_optional
from puckvalue.schema.constants import STRENGTHS
from puckvalue.schema.expressions import EVENT_KEY, IS_GOALIE
from puckvalue.stats.determinism import sum_in_order

EXTREME_PLAY_COUNT = 5
MAX_LINEMATES = 8
# Number of earlier seasons in the forecaster's training data.
FORECAST_LOOKBACK_YEARS = 2
CREDIT_CELL_FEET = 10

_CREDIT = pl.col("credit")
_BASELINE_SOURCE = "less an average player"
# A goal's transfer to its assists comes out of both the chance and the finish, so all are merged.
_MERGED_SOURCES = dict.fromkeys(("chances", "finishing", "paid to assists"), "shooting")


def build_game_log(season: SeasonTables) -> pl.DataFrame:
    """Return one row per player and game, with the one-step-ahead forecast of Direct."""
    history = season.read_table(
        "player_games",
        *GAME_KEY,
        "is_playoff",
        "date",
        "position",
        "toi_seconds",
        "direct",
        lookback_years=FORECAST_LOOKBACK_YEARS,
    )
    panel = build_played_panel(history, "direct", season.is_playoff)
    forecasts = panel.table.select(*GAME_KEY, *PooledForecaster(panel).predict().to_columns())
    is_home = pl.col("team") == pl.col("home_team")
    return (
        season.player_games.join(forecasts, on=GAME_KEY, how="left", maintain_order="left")
        .join(season.games.drop("date"), on="game_id", maintain_order="left")
        .select(
            "player_id",
            "game_id",
            "date",
            pl.int_range(1, pl.len() + 1).over("player_id").alias("played"),
            pl.when(is_home)
            .then("v " + pl.col("away_team"))
            .otherwise("at " + pl.col("home_team"))
            .alias("opponent"),
            (pl.col("toi_seconds") / 60).round(1).alias("minutes"),
            pl.col("goals", "assists", "direct", "net", "forecast", "low", "high"),
            *select_optional(season.player_games, "shots_faced", "goals_against"),
        )
    )


def build_form_spec(labels: Labels) -> ChartSpec:
    axis = {"grid": False, "tickMinStep": 1, "format": "d"}
    x = encode_quantitative(
        "played",
        "Games, in order",
        scale={"nice": False, "zero": False, "padding": 8},
        axis=axis,
    )
    tooltip = build_tooltip(
        date="Date",
        opponent="Game",
        goals="Goals",
        assists="Assists",
        direct=("Direct", "+.2f"),
        forecast=("Forecast", "+.2f"),
    )
    y = encode_quantitative("direct", labels.format_axis_title("direct"))
    return ChartSpec(
        "Game by game",
        "Dots are games, the line is the forecast from earlier games, and four games in five "
        "should land inside the band.",
        [
            build_layer(
                "area",
                {"color": LIGHT_BLUE, "opacity": 0.6},
                x=x,
                y=encode_quantitative("low"),
                y2={"field": "high"},
            ),
            build_reference_line("y"),
            build_layer(
                "line",
                {"color": TEXT_COLOR, "strokeWidth": 2},
                x=x,
                y=encode_quantitative("forecast"),
            ),
            build_layer(
                "circle",
                {"size": 55, "opacity": 1},
                x=x,
                y=y,
                color=encode_sign_color("direct"),
                tooltip=tooltip,
            ),
        ],
        height=250,
    )


def form(
    run: RunLike, player: str | int, season: int | None = None, playoffs: bool | None = None
) -> Chart:
    """Plot a player's Direct by game, with the prediction interval from earlier games.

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
    rows = build_game_log(tables).filter(player_id=player_id)
    return create_chart(
        tables.run, build_form_spec(tables.run.labels), rows, subtitle, requirement="games"
    )


def aggregate_credit_sources(season: SeasonTables) -> pl.DataFrame:
    """Sum each player's Direct by source and strength, net of the average player's.

    The stored baseline is one amount per strength, proportional to exposure. Each source is
    charged the position's total for that source times the player's fraction of the exposure. The
    remainder, which is the shrunk part of finishing, goes to shooting or to goals saved.
    """
    key = ["player_id", "source", "strength"]
    positions = season.player_games.group_by("player_id").agg(pl.last("position").fill_null("F"))
    rows = (
        breakdown(season.credits)
        .join(positions, on="player_id", maintain_order="left")
        .with_columns(pl.col("source").cast(pl.String).replace(_MERGED_SOURCES))
    )
    is_baseline = pl.col("source").eq_missing(_BASELINE_SOURCE)
    # Without lineups the baseline has a null strength, and all strengths form one stratum.
    has_strengths = rows.filter(is_baseline)["strength"].count() > 0
    strength = pl.col("strength").fill_null("even")
    rows = rows.with_columns(strength, stratum=strength if has_strengths else pl.lit(0))
    stratum, plays = ["position", "stratum"], rows.filter(~is_baseline)
    source_totals = plays.group_by(*stratum, "source", "strength", maintain_order=True).agg(
        total=sum_in_order(_CREDIT)
    )
    baselines = rows.filter(is_baseline).with_columns(
        fraction=(_CREDIT.abs() / sum_in_order(_CREDIT.abs()).over(stratum)).fill_nan(0)
    )
    charges = (
        baselines.drop("source", "strength")
        .join(source_totals, on=stratum, maintain_order="left_right")
        .with_columns(credit=-pl.col("fraction") * pl.col("total"))
    )
    remainder_source = pl.when(IS_GOALIE).then(pl.lit("goals saved")).otherwise(pl.lit("shooting"))
    remainders = [
        table.with_columns(source=remainder_source)
        for table in (baselines, charges.with_columns(-_CREDIT))
    ]
    netted = pl.concat(
        [
            plays.select(*key, "credit"),
            *(table.select(*key, "credit") for table in [charges, *remainders]),
        ]
    )
    counts = plays.group_by(key).agg(pl.max("count"))
    source_names = tuple(netted["source"].drop_nulls().unique().sort())
    return (
        netted.group_by(key)
        .agg(sum_in_order(_CREDIT))
        .join(counts, on=key, how="left")
        .sort(key)
        .with_columns(
            format_label_column("source", source_names),
            format_label_column("strength", STRENGTHS),
            pl.col("count").fill_null(0),
        )
    )


def build_sources_spec(labels: Labels) -> ChartSpec:
    scale = {"domain": [format_label(name) for name in STRENGTHS], "range": CATEGORICAL_PALETTE}
    abbreviations = {"Three on three": "3 on 3", "Against empty net": "Empty net"}
    legend = {"columns": 2, "labelExpr": f"{abbreviations}[datum.value] || datum.value"}
    color = encode_nominal("strength", scale=scale, legend=legend)
    y = encode_nominal("source", sort={"field": "credit", "op": "sum", "order": "descending"})
    return ChartSpec(
        "Where Direct comes from",
        "Bars to the right add to Direct and bars to the left take from it.",
        [
            build_layer(
                "bar",
                {"stroke": "white", "strokeWidth": 0.5},
                x=encode_quantitative(
                    "credit", labels.format_axis_title("direct", "in the season")
                ),
                y=y,
                color=color,
                order=encode_quantitative("rank"),
                tooltip=build_tooltip(
                    source="Source", strength="Strength", count="Plays", credit=("Direct", "+.2f")
                ),
            ),
            build_reference_line("x"),
        ],
        height={"step": 24},
        transform=({"calculate": f"indexof({scale['domain']}, datum.strength)", "as": "rank"},),
    )


def sources(
    run: RunLike, player: str | int, season: int | None = None, playoffs: bool | None = None
) -> Chart:
    """Plot a player's Direct by type of play and strength.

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
    rows = aggregate_credit_sources(tables).filter(player_id=player_id)
    return create_chart(
        tables.run,
        build_sources_spec(tables.run.labels),
        rows,
        subtitle,
        requirement="actions credited to the player",
    )


def aggregate_play_credits(season: SeasonTables) -> pl.DataFrame:
    """Return one row per player and action, rotated so that the player's team attacks toward +x."""
    # Credits are in event order, so sorting by one integer is faster than hashing two keys.
    group = pl.col("key").rle_id().cast(pl.Int64) * 2**32 + pl.col("player_id")
    credits = (
        season.credits.drop_nulls("event_number")
        .select(EVENT_KEY, "player_id", "role", "side", "strength", "credit")
        .with_columns(group=group)
        .sort("group", maintain_order=True)
        .group_by("group", maintain_order=True)
        .agg(pl.exclude("credit").first(), sum_in_order(_CREDIT))
    )
    actions = season.actions.lazy().select(
        pl.col("key", "game_id", "event_number", "period", "period_seconds", "action"),
        pl.col("x_feet", "y_feet"),
        acting_side="side",
    )
    direction = pl.when(pl.col("side") == pl.col("acting_side")).then(1).otherwise(-1)
    # A credit in a shootout matches none of `actions`.
    plays = join_event_rows(credits.lazy().drop("group"), actions).drop_nulls("game_id")
    return plays.with_columns(pl.col("x_feet", "y_feet") * direction)


def aggregate_credit_cells(plays: pl.DataFrame) -> pl.DataFrame:
    """Sum the credit in `plays` by player and grid cell."""
    cells = plays.drop_nulls(["x_feet", "y_feet"]).group_by(
        "player_id", *bin_coordinates(CREDIT_CELL_FEET)
    )
    return cells.agg(_CREDIT.sum(), count=pl.len()).sort("player_id", "x_feet", "y_feet")


def build_spots_spec(labels: Labels) -> ChartSpec:
    max_area = {"expr": f"pow(13 * {rink.PIXELS_PER_FOOT}, 2)"}
    outcome_scale = {"domain": ["Gained", "Lost"], "range": [BLUE, ORANGE]}
    return ChartSpec(
        "Where on the ice",
        f"A circle's area is the {labels.unit} that the player gained or lost on plays within that "
        "ten-foot square.",
        [
            *rink.build_marking_layers(),
            build_layer(
                "circle",
                {"opacity": 0.8},
                **rink.encode_coordinates(),
                size=encode_quantitative("amount", scale={"range": [0, max_area]}, legend=None),
                color=encode_nominal("outcome", scale=outcome_scale),
                tooltip=build_tooltip(count="Plays", credit=(f"Credit, in {labels.unit}", "+.2f")),
            ),
        ],
        aspect_ratio=rink.ASPECT_RATIO,
        transform=(
            {"calculate": "abs(datum.credit)", "as": "amount"},
            {"calculate": "datum.credit >= 0 ? 'Gained' : 'Lost'", "as": "outcome"},
        ),
    )


def spots(
    run: RunLike, player: str | int, season: int | None = None, playoffs: bool | None = None
) -> Chart:
    """Plot a player's credit by rink location.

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
    rows = aggregate_credit_cells(aggregate_play_credits(tables)).filter(player_id=player_id)
    return create_chart(
        tables.run,
        build_spots_spec(tables.run.labels),
        rows,
        subtitle,
        requirement="plays with rink coordinates",
    )


def select_extreme_plays(plays: pl.DataFrame) -> pl.DataFrame:
    """Return each player's `EXTREME_PLAY_COUNT` best and worst plays, by descending magnitude."""
    top_threshold = _CREDIT.top_k(EXTREME_PLAY_COUNT).min().over("player_id")
    bottom_threshold = _CREDIT.bottom_k(EXTREME_PLAY_COUNT).max().over("player_id")
    return (
        plays.filter(
            (_CREDIT.gt(0) & _CREDIT.ge(top_threshold))
            | (_CREDIT.lt(0) & _CREDIT.le(bottom_threshold))
        )
        .sort("player_id", -_CREDIT.abs(), "game_id", "event_number")
        .filter(pl.int_range(pl.len()).over("player_id", _CREDIT > 0) < EXTREME_PLAY_COUNT)
        .select(
            pl.col("player_id", "game_id", "event_number", "period", "period_seconds", "credit"),
            pl.col("action").alias("event_type"),
            format_label_column("strength", STRENGTHS),
            "role",
        )
    )


def select_top_linemates(season: SeasonTables) -> pl.DataFrame:
    """Return each player's `MAX_LINEMATES` teammates with the most shared 5v5 ice time."""
    pairs = season.read_annual_table("pairs").drop("season", "names", "rating")
    player_ids = pl.col("player_ids").list
    return (
        pl.concat(
            pairs.with_columns(
                player_id=player_ids.get(index), teammate_id=player_ids.get(1 - index)
            )
            for index in (0, 1)
        )
        .drop("player_ids")
        .sort("player_id", -pl.col("toi_seconds"), "teammate_id", "team")
        .filter(pl.int_range(pl.len()).over("player_id") < MAX_LINEMATES)
    )
