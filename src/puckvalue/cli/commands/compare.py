"""`puckvalue compare`."""

lazy import polars as pl

import puckvalue as pv
from puckvalue.cli import options
lazy from puckvalue.attribution.on_ice_counts import PERCENTAGE_COLUMNS, RATE_COLUMNS
lazy from puckvalue.cli.display import NULL_TEXT, TOI_MINUTES, print_table
lazy from puckvalue.cli.players import (
    GOALIE_COLUMNS,
    HEADERS,
    describe_missing_lineups,
    describe_selection,
)
lazy from puckvalue.player_ratings.war import WAR_COMPONENTS
lazy from puckvalue.schema.expressions import IS_GOALIE
lazy from puckvalue.splits.totals import DEFAULT_STRENGTH, select_players, summarize_in_order

SKATER_COLUMNS = ("goals", "assists", "points", "points_per_60", "expected_goals")


def compare_players(
    *players: str,
    games: options.GameOptions = options.LATEST_SEASON,
    strength: options.Strength = None,
    out: options.OutputDirectory = options.DEFAULT_OUTPUT_DIRECTORY,
    format: options.Format = "table",
) -> None:
    """Set players side by side, by default in the latest season that all of them played.

    Parameters
    ----------
    players
        Two or more ids, names or unambiguous parts of names. Quote a name that has a space.
    """
    run = pv.open_run(out)
    strength = strength or DEFAULT_STRENGTH
    selection, player_ids = select_players(run, players, games.to_filters())
    totals = summarize_in_order(selection, player_ids, strength)
    caption = f"WAR's components are in goals. Strength of the on-ice counts: {strength}."
    if run.has_table("game_war") and (caveat := describe_missing_lineups(selection)):
        caption = caveat
    print_table(
        _transpose_totals(totals) if format == "table" else totals,
        format,
        is_simulated=run.is_simulated,
        title=describe_selection(selection, games),
        caption=caption if run.has_table("game_war") else None,
    )


def _transpose_totals(totals: pl.DataFrame) -> pl.DataFrame:
    """Return a column of text for each player, without the statistics that apply to none."""
    components = ["war_finishing" if name == "finishing" else name for name in WAR_COMPONENTS]
    names = [
        *SKATER_COLUMNS,
        *GOALIE_COLUMNS,
        "rating",
        "war",
        *(name for name in components if name in totals and totals[name].abs().sum()),
        "direct",
        *PERCENTAGE_COLUMNS,
        *RATE_COLUMNS,
    ]
    table = totals.with_columns(
        *(pl.when(~IS_GOALIE).then(name) for name in SKATER_COLUMNS if name in totals),
        *(pl.when(IS_GOALIE).then(name) for name in GOALIE_COLUMNS if name in totals),
    ).select(
        "position",
        pl.when(pl.col("detailed_position") != pl.col("position")).then("detailed_position"),
        "handedness",
        pl.col("teams").alias("team"),
        pl.col("games_played").alias("games"),
        TOI_MINUTES,
        *(name for name in names if name in totals),
    )
    rows = [
        [HEADERS.get(column.name, column.name), *_format_cells(column)]
        for column in table
        if column.count()
    ]
    name, player_id = pl.col("name"), pl.col("player_id").cast(pl.String)
    label = pl.when(name.is_duplicated()).then(name + " " + player_id).otherwise(name)
    labels = totals.select(label.fill_null(player_id)).to_series()
    return pl.DataFrame(rows, ["statistic", *labels], orient="row")


def _format_cells(column: pl.Series) -> list[str]:
    precision = 3 if column.name == "save_percentage" else 2
    number_format = f"z.{precision}f" if column.dtype.is_float() else ""
    return [NULL_TEXT if value is None else format(value, number_format) for value in column]
