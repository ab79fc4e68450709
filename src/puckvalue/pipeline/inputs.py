"""A run's inputs other than play-by-play. Each is merged with the stored one, never discarded."""

import logging
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from puckvalue.exceptions import InputError, UsageError
from puckvalue.io.game_list import GAME_LIST_NAME
from puckvalue.io.schedule import read_schedule
from puckvalue.pipeline.input_files import PathLike
from puckvalue.schema.frames import FrameLike, to_polars
from puckvalue.schema.games import merge_player_rows
from puckvalue.schema.league_rules import LeagueRules
from puckvalue.schema.salaries import CORRECTIONS
from puckvalue.schema.schedule import SCHEDULE_TABLE
from puckvalue.schema.seasons import format_season
from puckvalue.schema.tables import PLAYERS, conform_to_schema
from puckvalue.storage import RunWriter
lazy from puckvalue.contracts.inputs import assign_salary_seasons
lazy from puckvalue.contracts.matching import match_salaries, require_matches
lazy from puckvalue.io.salaries.seasons import resolve_season_years

log = logging.getLogger(__name__)

PLAYERS_TABLE = "inputs/listed_players"
SALARIES_TABLE = "inputs_pay/salaries"
CORRECTIONS_TABLE = "inputs_pay/corrections"


def store_players(writer: RunWriter, players: pl.DataFrame | None) -> pl.DataFrame | None:
    """Merge `players` into the stored list by `player_id`, and return the result."""
    tables = [table for table in (_get_table(writer, PLAYERS_TABLE), players) if table is not None]
    if not tables:
        return None
    merged = merge_player_rows(pl.concat(conform_to_schema(table, PLAYERS) for table in tables))
    if players is not None:
        writer.write_table(PLAYERS_TABLE, merged)
    return merged


def store_rules(writer: RunWriter, rules: LeagueRules | None) -> None:
    """Store `rules`. If None, keep rules that were given earlier, or else infer them again."""
    if rules is not None or not writer.settings.get("has_given_rules"):
        writer.write_rules(rules)
        writer.settings["has_given_rules"] = rules is not None


def store_schedule(
    writer: RunWriter, schedule: pl.DataFrame | None, paths: Sequence[PathLike]
) -> None:
    """Replace the stored schedule between the first and last dates of `schedule`.

    If none was ever given, use the game lists that `fetch` left in the directories of `paths`.
    """
    if schedule is not None:
        writer.settings["has_given_schedule"] = True
        _merge_schedule(writer, schedule)
    elif not writer.settings.get("has_given_schedule"):
        directories = (Path(path).expanduser() for path in paths)
        for path in sorted({*directory.rglob(GAME_LIST_NAME) for directory in directories}):
            try:
                _merge_schedule(writer, read_schedule(path))
            except InputError as error:
                log.warning("A game list is not used as the schedule: %s", error)


def _merge_schedule(writer: RunWriter, schedule: pl.DataFrame) -> None:
    game_id, dates = pl.col("game_id"), schedule["date"]
    if (stored := _get_table(writer, SCHEDULE_TABLE)) is not None:
        is_restated = (game_id > 0) & game_id.is_in(schedule["game_id"].implode())
        is_in_range = pl.col("date").is_between(pl.lit(dates.min()), pl.lit(dates.max()))
        schedule = pl.concat([stored.filter(~is_restated, ~is_in_range), schedule])
    # A negative id is a row number, so it is generated again for the merged table.
    generated_id = -1 - pl.int_range(pl.len())
    schedule = schedule.sort("date", maintain_order=True).with_columns(
        game_id=pl.when(game_id < 0).then(generated_id).otherwise(game_id)
    )
    writer.write_table(SCHEDULE_TABLE, schedule)


def store_salaries(
    writer: RunWriter, salaries: FrameLike | None, corrections: FrameLike | None, add: bool
) -> None:
    """Replace the stored salaries of the seasons in `salaries`, and merge in `corrections`.

    Salaries of a season without games are stored until it has some. They are an error only if no
    season has both, and never with `add`.
    """
    if corrections is not None:
        if salaries is None and not writer.has_table(SALARIES_TABLE):
            raise UsageError("corrections requires salaries, and the run has none.")
        _store_corrections(writer, conform_to_schema(to_polars(corrections), CORRECTIONS))
    if salaries is None:
        return
    games, stored = writer.table("games"), _get_table(writer, SALARIES_TABLE)
    game_seasons = games["season"].unique().sort().to_list()
    players = _summarize_player_seasons(writer)
    salaries = to_polars(resolve_season_years(salaries, players))
    stated_seasons = set(salaries["season"].drop_nulls()) if "season" in salaries else set()
    pending_seasons = sorted(stated_seasons.difference(game_seasons))
    can_be_pending = add or stored is not None
    salaries = _normalize_salaries(salaries, game_seasons, pending_seasons, can_be_pending)
    for season in pending_seasons:
        log.warning("The salaries of %s are kept until it has games.", format_season(season))
    if (playable := select_playable_salaries(salaries, games)).height:
        # Raises before any model is fitted.
        require_matches(match_salaries(players, playable, _get_table(writer, CORRECTIONS_TABLE)))
    if stored is not None:
        other_seasons = stored.join(salaries, on="season", how="anti", maintain_order="left")
        salaries = pl.concat([salaries, other_seasons], how="diagonal_relaxed")
    writer.write_table(SALARIES_TABLE, salaries.sort("season", maintain_order=True))


def select_playable_salaries(salaries: pl.DataFrame, games: pl.DataFrame) -> pl.DataFrame:
    """Return the salaries of the seasons that have games."""
    return salaries.join(games, on="season", how="semi", maintain_order="left")


def _normalize_salaries(
    salaries: pl.DataFrame,
    game_seasons: list[int],
    pending_seasons: list[int],
    can_be_pending: bool,
) -> pl.DataFrame:
    """Normalise the pending rows separately, so that a null season is the last one with games."""
    if not pending_seasons:
        return assign_salary_seasons(salaries, game_seasons)
    is_pending = salaries["season"].is_in(pending_seasons).fill_null(False)
    if is_pending.all() and not can_be_pending:
        return assign_salary_seasons(salaries, game_seasons)  # Raises, naming both sets of seasons.
    parts = (
        (salaries.filter(~is_pending), game_seasons),
        (salaries.filter(is_pending), pending_seasons),
    )
    return pl.concat(assign_salary_seasons(rows, seasons) for rows, seasons in parts if rows.height)


def _store_corrections(writer: RunWriter, corrections: pl.DataFrame) -> None:
    if (stored := _get_table(writer, CORRECTIONS_TABLE)) is not None:
        key = [name for name in CORRECTIONS if name != "player_id"]
        others = conform_to_schema(stored, CORRECTIONS).join(
            corrections, on=key, how="anti", nulls_equal=True, maintain_order="left"
        )
        corrections = pl.concat([others, corrections])
    writer.write_table(CORRECTIONS_TABLE, corrections)


def _summarize_player_seasons(writer: RunWriter) -> pl.DataFrame:
    """Return the columns of `player_seasons` that identify players, without any model."""
    return (
        writer.scan("appearances")
        .join(writer.scan("games").select("game_id", "season"), on="game_id")
        .group_by("season", "player_id")
        .agg(games_played=pl.len(), teams=pl.col("team").unique().str.join("/"))
        .join(writer.scan("players"), on="player_id")
        .collect()
    )


def _get_table(writer: RunWriter, name: str) -> pl.DataFrame | None:
    return writer.table(name) if writer.has_table(name) else None
