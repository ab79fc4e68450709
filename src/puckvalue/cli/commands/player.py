"""`puckvalue player`."""

from typing import Literal

lazy import polars as pl

import puckvalue as pv
from puckvalue.cli import options
from puckvalue.cli.terminal import print_result
from puckvalue.schema.seasons import format_season
lazy from puckvalue.attribution.breakdown import select_credited_events
lazy from puckvalue.attribution.on_ice_counts import PERCENTAGE_COLUMNS, RATE_COLUMNS
lazy from puckvalue.cli.display import TOI_MINUTES, print_table
lazy from puckvalue.cli.players import (
    NUMBER_FORMATS,
    ON_ICE_MINUTES,
    describe_missing_lineups,
    describe_selection,
    format_headers,
    get_headline_metric,
)
lazy from puckvalue.identity.names import format_clock
lazy from puckvalue.identity.search import find_player
lazy from puckvalue.player_ratings.war import WAR_COMPONENTS
lazy from puckvalue.schema.games import scan_game_rows
lazy from puckvalue.splits.player_splits import (
    select_teammates,
    split_by_strength,
    split_by_team,
    split_units,
)
lazy from puckvalue.splits.selection import Selection, select_games
lazy from puckvalue.splits.totals import summarize_selection

# The number of best plays, and of worst plays, that are listed.
EXTREME_PLAY_COUNT = 5
PROJECTED_SEASON_COUNT = 3
TEAM_COLUMNS = ("goals", "assists", "war", "direct")


def show_player(
    *name: str,
    games: options.GameOptions = options.LATEST_SEASON,
    split: Literal["team", "strength"] | None = None,
    teammate: str | None = None,
    events: options.Flag = False,
    out: options.OutputDirectory = options.DEFAULT_OUTPUT_DIRECTORY,
    format: options.Format = "table",
) -> None:
    """Break down a player's value, by default in the player's latest season.

    Parameters
    ----------
    name
        The player's id, name, or an unambiguous part of the name.
    split
        List only the totals with each team, or the on-ice counts at each strength.
    teammate
        List only the 5v5 on-ice counts with and without this teammate.
    events
        List every event credited to the player.
    """
    if not name:
        raise pv.UsageError("Give a player's name or id, as in `puckvalue player mcdavid`.")
    if sum((split is not None, teammate is not None, events)) > 1:
        raise pv.UsageError("Give only one of --split, --teammate and --events.")
    run = pv.open_run(out)
    if teammate is not None:
        return _print_teammate_split(run, [" ".join(name), teammate], games, format)
    player_id = find_player(run.table("players"), " ".join(name))
    selection = select_games(run, games.to_filters(), [player_id])
    label = describe_selection(selection, games)
    if split:
        table = split_by_team(selection) if split == "team" else split_by_strength(selection)
        title = f"{selection.appearances['name'][0] or player_id}, {label}"
        table = _format_split(table) if format == "table" else table
        return print_table(
            table, format, is_simulated=run.is_simulated, title=title, number_formats=NUMBER_FORMATS
        )
    credits = selection.scan_games("credits").filter(player_id=player_id).collect()
    if events or format != "table":
        table = _load_plays(run, credits) if events else pv.breakdown(credits)
        return print_table(table, format, is_simulated=run.is_simulated)

    totals = summarize_selection(selection)
    print_result(_format_summary(totals, label))
    if get_headline_metric(run) == "war":
        _print_war(selection, totals)
        if selection.cutoff_date is None:
            _print_projection(run, player_id, selection.season)
    if selection.appearances["team"].n_unique() > 1:
        print_table(
            _format_split(split_by_team(selection)),
            title="\nBy team",
            number_formats=NUMBER_FORMATS,
        )
    if run.has_table("game_on_ice") and selection.read_appearances("game_on_ice").height:
        print_table(
            _format_split(split_by_strength(selection)),
            title="\nOn the ice",
            number_formats=NUMBER_FORMATS,
        )
    breakdown = pv.breakdown(credits).with_columns(
        pl.col("strength").cast(pl.String).fill_null("any")
    )
    by_strength = breakdown.sort("strength").pivot("strength", index="source", values="credit")
    by_source = breakdown.group_by("source").agg(pl.sum("count"), total=pl.sum("credit"))
    table = by_source.sort("source").join(by_strength, on="source", maintain_order="left")
    print_table(table, title="\nDirect, by source and strength")
    plays = _load_plays(run, credits).sort("credit", descending=True, maintain_order=True)
    index = pl.int_range(pl.len())
    extremes = plays.filter((index < EXTREME_PLAY_COUNT) | (index >= pl.len() - EXTREME_PLAY_COUNT))
    print_table(extremes, is_simulated=run.is_simulated, title="\nBest and worst plays")


def _print_teammate_split(
    run: pv.Run, queries: list[str], games: options.GameOptions, output_format: options.FormatName
) -> None:
    selection, player_ids = select_teammates(run, queries, games.to_filters())
    table = split_units(selection, *player_ids)
    if output_format == "table":
        player, teammate = (
            selection.appearances.filter(player_id=player_id)["name"][0] or player_id
            for player_id in player_ids
        )
        labels = {"player_only": f"{player} only", "teammate_only": f"{teammate} only"}
        table = _format_split(table.with_columns(pl.col("split").replace(labels)))
    title = f"At 5v5, {describe_selection(selection, games)}"
    print_table(
        table,
        output_format,
        is_simulated=run.is_simulated,
        title=title,
        number_formats=NUMBER_FORMATS,
    )


def _format_split(table: pl.DataFrame) -> pl.DataFrame:
    """Select the columns of a split that fit a terminal."""
    if "team" in table:
        names = (name for name in (*TEAM_COLUMNS, *PERCENTAGE_COLUMNS) if name in table)
        columns = table.select("team", pl.col("games_played").alias("games"), TOI_MINUTES, *names)
    else:
        columns = table.select(pl.first(), ON_ICE_MINUTES, *PERCENTAGE_COLUMNS, *RATE_COLUMNS)
    return format_headers(columns)


def _print_war(selection: Selection, totals: pl.DataFrame) -> None:
    """Print WAR by component, with its interval if the games are a whole regular season."""
    components = (
        totals.with_columns(finishing="war_finishing")
        .select(*WAR_COMPONENTS, "goals_above_replacement")
        .unpivot(variable_name="component", value_name="goals")
    )
    title = f"\nWAR {totals['war'].item():+.2f}"
    game_counts = selection.appearances.group_by("season", "player_id", "team").len("games_played")
    stored = selection.run.table("war").join(game_counts, on=game_counts.columns, how="semi")
    if stored.height == game_counts.height and not selection.appearances["is_playoff"].any():
        # Summing the bounds of several teams treats their errors as fully correlated, which
        # gives the widest interval that is consistent with them.
        coverage = "80%" if stored.height == 1 else "at least 80%"
        lower, upper = stored.select("war_lower", "war_upper").sum().row(0)
        title += f" ({coverage}: {lower:+.2f} to {upper:+.2f})"
    print_table(
        components.filter(pl.col("goals") != 0),
        title=title,
        caption=describe_missing_lineups(selection),
    )


def _print_projection(run: pv.Run, player_id: int, season: int) -> None:
    """Print the projection if `season` is the run's latest."""
    if not run.has_table("projections"):
        return
    projections = run.scan("projections").filter(player_id=player_id).collect()
    if projections["season"].min() == season + 1:
        table = projections.head(PROJECTED_SEASON_COUNT).select(
            pl.col("season").map_elements(format_season, pl.String),
            pl.col("games_played").round().cast(pl.Int32).alias("games"),
            pl.col("rating", "war", "war_lower", "war_upper"),
        )
        print_table(table, title="\nProjection, with 80% intervals", number_formats=NUMBER_FORMATS)


def _format_summary(player_totals: pl.DataFrame, label: str) -> str:
    totals = player_totals.row(0, named=True)
    counts = [f"{totals['games_played']} games", f"{totals['goals']} goals"]
    if totals["assists"] is not None:
        counts.append(f"{totals['assists']} assists")
    if totals["position"] == "G" and totals.get("save_percentage") is not None:
        counts[1:] = [
            f"{totals['starts']} starts",
            f"{totals['save_percentage']:.3f} save percentage",
        ]
        if totals.get("goals_saved") is not None:
            counts.append(f"{totals['goals_saved']:+.1f} GSAx")
    if totals["toi_seconds"] is not None:
        counts.insert(1, f"{totals['toi_seconds'] / 60:,.0f} minutes")
    metrics = [name for name in ("direct", "collective", "net") if totals[name] is not None]
    rating = ""
    if totals.get("rating") is not None:
        rating = f"Rating {totals['rating']:+.2f} goals per 60 above average"
        if totals["low"] is not None:
            rating += f" (80%: {totals['low']:+.2f} to {totals['high']:+.2f})"
    lines = [
        f"{totals['name']}, {totals['position'] or '?'}, {totals['teams']}, {label}",
        ", ".join(counts),
        rating,
        ", ".join(f"{name.title()} {totals[name]:+.2f}" for name in metrics),
    ]
    return "\n".join(filter(None, lines))


def _load_plays(run: pv.Run, credits: pl.DataFrame) -> pl.DataFrame:
    """Return the events in `credits`, with their game and clock time."""
    event_key = ["game_id", "event_number"]
    events = scan_game_rows(run.scan("events"), credits["game_id"].unique())
    return (
        select_credited_events(credits)
        .join(
            events.select(*event_key, "period", "period_seconds").collect(),
            on=event_key,
            maintain_order="left",
        )
        .join(run.table("games"), on="game_id", maintain_order="left")
        .select(
            *event_key,
            "date",
            pl.format("{} at {}", "away_team", "home_team").alias("game"),
            "period",
            format_clock().alias("clock"),
            pl.col("event_type", "role", "strength", "credit"),
        )
    )
