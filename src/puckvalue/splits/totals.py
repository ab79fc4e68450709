"""Players' totals over selected games: box score, WAR, rating and on-ice counts."""

from collections.abc import Sequence
from typing import Final, Unpack

import polars as pl

from puckvalue.attribution.on_ice_counts import (
    ON_ICE_STRENGTHS,
    compute_rate_per_60,
    sum_on_ice_counts,
)
from puckvalue.attribution.player_seasons import player_seasons
from puckvalue.exceptions import UsageError
from puckvalue.identity.search import find_players
from puckvalue.schema.games import scan_game_rows
from puckvalue.schema.validation import validate_choice
from puckvalue.splits.selection import GameFilters, Selection, select_games
from puckvalue.stats.determinism import sum_or_null
from puckvalue.storage import Run
from puckvalue.storage.migrations import add_missing_game_columns

ALL_STRENGTHS = "all"
DEFAULT_STRENGTH: Final = "5v5"
INDIVIDUAL_RATE_COLUMNS = ("goals", "assists", "points", "expected_goals", "war")


def summarize_players(
    run: Run, *, strength: str = DEFAULT_STRENGTH, **filters: Unpack[GameFilters]
) -> pl.DataFrame:
    """Total each player's games in a season, a date range or the last few games.

    Parameters
    ----------
    run : Run
        The result of `run` or `open_run`.
    strength : {"5v5", "power_play", "penalty_kill", "other", "all"}
        The strength of the on-ice counts. Every other column is for all strengths.
    **filters
        `season`, by default the latest that the other filters match; `playoffs`; `start_date` and
        `end_date`, both inclusive, where a `start_date` lets the range span seasons; `as_of`, for
        the games before that date; `team`, for the games played for it; and `last_games`, for each
        player's latest games among those.

    Returns
    -------
    polars.DataFrame
        One row per player, which `rank` accepts. It has the columns of `player_seasons`, `war` and
        its components (`finishing` as `war_finishing`), `rating` as of the end of the range, and
        the on-ice counts, such as `cf_percentage` and `xgf_per_60`.

    Raises
    ------
    UsageError
        If a filter or `strength` is invalid, or no game matches.
    """
    return summarize_selection(select_games(run, filters), strength)


def compare(
    run: Run,
    players: Sequence[str | int],
    *,
    strength: str = DEFAULT_STRENGTH,
    **filters: Unpack[GameFilters],
) -> pl.DataFrame:
    """Set two or more players side by side, by default in the latest season that all played.

    Parameters
    ----------
    run : Run
        The result of `run` or `open_run`.
    players : sequence of str or int
        Each is an id, a name, or an unambiguous part of a name.
    strength, **filters
        As in `summarize_players`.

    Returns
    -------
    polars.DataFrame
        The rows of `summarize_players`, in the order of `players`.

    Raises
    ------
    UsageError
        If there are fewer than two distinct players, or one is unknown or has no matching game.
    """
    return summarize_in_order(*select_players(run, players, filters), strength)


def select_players(
    run: Run, players: Sequence[str | int], filters: GameFilters
) -> tuple[Selection, list[int]]:
    """Return the games and the distinct ids of `players`, of whom there must be two or more."""
    player_ids = list(dict.fromkeys(find_players(run.table("players"), players)))
    if len(player_ids) < 2:
        raise UsageError(f"players must name at least two different players; got {players!r}.")
    return select_games(run, filters, player_ids), player_ids


def summarize_in_order(selection: Selection, player_ids: list[int], strength: str) -> pl.DataFrame:
    totals = summarize_selection(selection, strength)
    return totals.sort(pl.col("player_id").replace_strict(player_ids, range(len(player_ids))))


def summarize_selection(selection: Selection, strength: str = DEFAULT_STRENGTH) -> pl.DataFrame:
    """Return the rows of `summarize_players`, with the columns that the run's tables allow."""
    validate_choice("strength", strength, (*ON_ICE_STRENGTHS, ALL_STRENGTHS))
    run = selection.run
    # `player_seasons` groups by `season`, and a date range can span several.
    totals = player_seasons(
        selection.appearances.with_columns(pl.max("season"), game_number=pl.int_range(pl.len()))
    )
    players = add_missing_game_columns({"players": run.scan("players")})["players"]
    tables = [players.select("player_id", "detailed_position", "handedness").collect()]
    if run.has_table("game_war"):
        tables.append(_sum_war(selection))
    if run.has_table("ratings"):
        tables.append(_read_ratings(selection))
    if run.has_table("game_on_ice") or strength != DEFAULT_STRENGTH:
        counts = selection.read_appearances("game_on_ice")
        if strength != ALL_STRENGTHS:
            counts = counts.filter(strength=strength)
        tables.append(sum_on_ice_counts(counts, "player_id"))
    for table in tables:
        totals = totals.join(table, on="player_id", how="left", maintain_order="left")
    return totals.with_columns(
        compute_rate_per_60(name, "toi_seconds")
        for name in INDIVIDUAL_RATE_COLUMNS
        if name in totals
    )


def _sum_war(selection: Selection) -> pl.DataFrame:
    # WAR's `finishing` is shared with teammates; that of `player_seasons` is the shooter's alone.
    return (
        selection.read_appearances("game_war")
        .drop("toi_seconds")
        .rename({"finishing": "war_finishing"})
        .group_by("player_id")
        .agg(sum_or_null(pl.col(pl.Float64)))
    )


def _read_ratings(selection: Selection) -> pl.DataFrame:
    """Return each player's latest stored rating that uses no game from `cutoff_date` on.

    That is a season's final rating, or the pre-game rating of a game on or before the date.
    """
    run, cutoff_date = selection.run, selection.cutoff_date
    columns = ("player_id", "rating", "low", "high")
    seasons = selection.appearances.group_by("player_id").agg(pl.max("season"))
    ratings = seasons.join(run.table("ratings"), on=["player_id", "season"]).select(
        "season", *columns
    )
    if cutoff_date is None:
        return ratings.select(columns)
    games = run.table("games").filter(season=selection.season)
    if not (games["date"] >= cutoff_date).any():
        return ratings.select(columns)
    tables = [ratings.filter(pl.col("season") < selection.season).select(columns)]
    if run.has_table("pregame_ratings"):
        games = games.filter(pl.col("date") <= cutoff_date)
        tables.append(
            scan_game_rows(run.scan("pregame_ratings"), games["game_id"])
            .join(games.lazy().select("game_id", "date"), on="game_id")
            .sort("date", "game_id")
            .select("player_id", "rating")
            .collect()
        )
    return pl.concat(tables, how="diagonal").unique("player_id", keep="last")
